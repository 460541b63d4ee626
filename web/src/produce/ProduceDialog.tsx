import { useMutation, useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useEffect, useState } from "react";
import { api, dataOf } from "../api/client";
import { explain, refusalOf, sentence } from "../api/problem";
import { queries, serdesQuery, subjectsQuery, topicQuery } from "../api/queries";
import type { Api } from "../api/types";
import { Button, Field, Input, Select } from "../ui/controls";
import { Notice, Spinner, toast } from "../ui/feedback";
import { Dialog, DialogActions } from "../ui/overlays";
import { blankForm, type Form, requestOf, type Side, type Writing, writingOf } from "./form";
import { HeadersEditor } from "./HeadersEditor";
import { type Attempt, Failure, Outcome } from "./Outcome";
import { PartEditor } from "./PartEditor";
import styles from "./ProduceDialog.module.css";

interface ProduceDialogProps {
  cluster: string;
  topic: Api["Topic"];
  open: boolean;
  onClose: () => void;
}

/** It carries what is on the screen, as a mutation's own function can be a render behind. */
interface Submission {
  dryRun: boolean;
  form: Form;
  writings: Record<Side, Writing>;
}

/** What was typed, and how the last attempt went, outlast the dialog's closing. */
export function ProduceDialog({ cluster, topic, open, onClose }: ProduceDialogProps) {
  const [form, setForm] = useState(blankForm);
  const serdes = useQuery({ ...serdesQuery(cluster, topic.name), enabled: open });
  const hasRegistry = [...(serdes.data?.key ?? []), ...(serdes.data?.value ?? [])].some(
    ({ name }) => name === "registry",
  );
  const subjects = useQuery({ ...subjectsQuery(cluster), enabled: open && hasRegistry });

  const writing = (side: Side) => {
    const own = subjects.data?.find((subject) => subject === `${topic.name}-${side}`);
    return writingOf(
      form[side],
      serdes.data?.[side],
      serdes.data !== undefined && !serdes.data.warning,
      own,
    );
  };
  const writings = { key: writing("key"), value: writing("value") };

  const write = useMutation({
    mutationFn: async ({ dryRun, form, writings }: Submission): Promise<Attempt> => {
      const body = { ...requestOf(form, writings), dryRun };
      const params = { path: { cluster, topic: topic.name } };
      const written = await dataOf(
        api.POST("/clusters/{cluster}/topics/{topic}/records", { params, body }),
      );
      return { dryRun, count: body.repeat ?? 1, written };
    },
    onSettled: (_attempt, _error, { dryRun }) => {
      if (dryRun) return;
      if (!open) toast("The sending has ended. Open Produce to see how it went.");
      void queries.invalidateQueries({ queryKey: topicQuery(cluster, topic.name).queryKey });
    },
  });
  const { error, isPending } = write;
  // The field at fault may have been scrolled out of sight.
  useEffect(() => {
    if (error)
      document.querySelector(`.${styles.part} [role=alert]`)?.scrollIntoView({ block: "center" });
  }, [error]);
  if (!open) return null;

  const submit = (dryRun: boolean) => !isPending && write.mutate({ dryRun, form, writings });
  const edit = (change: (before: Form) => Partial<Form>) => {
    setForm((before) => ({ ...before, ...change(before) }));
    if (!isPending) write.reset();
  };
  const listError = serdes.error ?? subjects.error;
  const listWarning = listError
    ? explain(listError)
    : serdes.data?.warning && sentence(serdes.data.warning);
  const partitions = topic.partitions.map(({ id }) => [String(id), String(id)] as const);

  return (
    <Dialog wide title={`Produce to ${topic.name}`} onClose={onClose}>
      {listWarning && (
        <Notice tone="warning">Some serdes or subjects may be missing. {listWarning}</Notice>
      )}
      {(["key", "value"] as const).map((side) => (
        <PartEditor
          key={side}
          cluster={cluster}
          side={side}
          part={form[side]}
          writing={writings[side]}
          subjects={subjects.data ?? []}
          refusal={error}
          onChange={(change) => edit((before) => ({ [side]: { ...before[side], ...change } }))}
          onSubmit={() => submit(false)}
        />
      ))}
      <HeadersEditor
        headers={form.headers}
        refusal={error}
        onChange={(headers) => edit(() => ({ headers }))}
      />
      <div className={styles.footer}>
        <div className={styles.sending}>
          <Field label="Partition" error={refusalOf(error, "partition")}>
            <Select
              value={form.partition}
              options={[["", "Automatic"], ...partitions]}
              onChange={(partition) => edit(() => ({ partition }))}
            />
          </Field>
          <Field label="Repeat" error={refusalOf(error, "repeat")}>
            <Input
              inputMode="numeric"
              value={form.repeat}
              onChange={({ target: { value } }) => edit(() => ({ repeat: value }))}
            />
          </Field>
          <DialogActions>
            {isPending && (
              <span role="status" className="row soft">
                <Spinner />
                {write.variables.dryRun ? "Checking" : "Sending"}
              </span>
            )}
            <Button aria-disabled={isPending} onClick={() => submit(true)}>
              Check
            </Button>
            <Button
              variant="primary"
              icon={Send}
              aria-disabled={isPending}

              // The answer can come between the two clicks of a double click.
              onClick={({ detail }) => detail < 2 && submit(false)}
            >
              Send
            </Button>
          </DialogActions>
        </div>
        {write.data && <Outcome attempt={write.data} />}
        {error && <Failure error={error} dryRun={write.variables.dryRun} />}
      </div>
    </Dialog>
  );
}
