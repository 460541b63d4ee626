import { useMutation, useQuery } from "@tanstack/react-query";
import { type SubmitEvent, useId, useState } from "react";
import { api, dataOf } from "../../api/client";
import { ApiError, sentence } from "../../api/problem";
import { clustersQuery, topicsQuery } from "../../api/queries";
import type { Api } from "../../api/types";
import { counted, formatCount } from "../../lib/format";
import { useStore } from "../../lib/store";
import { Button, Checkbox, Field, Input, Select } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { Dialog, DialogActions } from "../../ui/overlays";
import { useMessages } from "../context";
import { hiddenChoices } from "../table/useChoice";

const mostSuggested = 50;

interface Target {
  cluster: string;
  topic: string;
  keepPartitions: boolean;
  restamp: boolean;
}

interface TargetFormProps {
  target: Target;
  onChange: (target: Target) => void;
  /** A dry run. */
  rehearse: () => Promise<Api["Written"]>;
  onDone: (rehearsal: Api["Written"]) => void;
  onClose: () => void;
}

function TargetForm({ target, onChange, rehearse, onDone, onClose }: TargetFormProps) {
  const clusters = useQuery(clustersQuery).data ?? [];
  const topics = useQuery(topicsQuery(target.cluster)).data ?? [];
  const list = useId();
  const check = useMutation({ mutationFn: rehearse });
  const edit = (change: Partial<Target>) => {
    check.reset();
    onChange({ ...target, ...change });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    check.mutate(undefined, { onSuccess: onDone });
  };
  return (
    <form className="stack" onSubmit={submit}>
      {clusters.length > 1 && (
        <Field label="To cluster">
          <Select
            value={target.cluster}
            options={clusters.map(({ name }) => [name, name] as const)}
            onChange={(cluster) => edit({ cluster })}
          />
        </Field>
      )}
      <Field label="To topic" error={check.error?.message}>
        <Input
          autoFocus
          required
          list={list}
          value={target.topic}
          onChange={(event) => edit({ topic: event.target.value.trim() })}
        />
      </Field>
      <datalist id={list}>
        {topics
          .filter(({ name, internal }) => !internal && name.includes(target.topic))
          .slice(0, mostSuggested)
          .map(({ name }) => (
            <option key={name} value={name} />
          ))}
      </datalist>
      <Checkbox
        checked={target.keepPartitions}
        onChange={(keepPartitions) => edit({ keepPartitions })}
      >
        Keep each record's partition number
      </Checkbox>
      <Checkbox checked={target.restamp} onChange={(restamp) => edit({ restamp })}>
        Stamp them with the time of sending
      </Checkbox>
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" disabled={check.isPending}>
          Review
        </Button>
      </DialogActions>
    </form>
  );
}

function Warnings({ warnings }: { warnings: string[] }) {
  return warnings.map((warning) => (
    <Notice key={warning} tone="warning">
      {sentence(warning)}
    </Notice>
  ));
}

function Outcome({
  written: { sent, inDoubt, error, warnings },
  count,
  to,
}: {
  written: Api["Written"];
  count: number;
  to: string;
}) {
  return (
    <>
      {error ? (
        <Notice tone="danger">
          Sent only {formatCount(sent)} of {counted(count, "record")} to {to}.{" "}
          {inDoubt > 0 && `${formatCount(inDoubt)} more may have arrived.`} {sentence(error.detail)}
        </Notice>
      ) : (
        <Notice tone="success">
          Sent {counted(sent, "record")} to {to}.
        </Notice>
      )}
      <Warnings warnings={warnings} />
    </>
  );
}

export function ReplayDialog({ onClose }: { onClose: () => void }) {
  const { cluster, topic, reader, chosen, choose } = useMessages();
  const clusters = useQuery(clustersQuery).data;
  // Each partition's records keep their order, whichever way they were ticked.
  const [records] = useState(() =>
    [...chosen.values()]
      .map(({ partition, offset }) => ({ partition, offset }))
      .sort((a, b) => a.partition - b.partition || a.offset - b.offset),
  );
  const [target, setTarget] = useState<Target>({
    cluster,
    topic: "",
    keepPartitions: false,
    restamp: false,
  });
  const [rehearsal, setRehearsal] = useState<Api["Written"]>();
  const hidden = useStore(hiddenChoices);
  const send = (dryRun: boolean) => {
    const { cluster: toCluster, topic: to, ...options } = target;
    const { isolation } = reader.store.get().search;
    const body = { topic: topic.name, records, isolation, to, toCluster, dryRun, ...options };
    return dataOf(api.POST("/clusters/{cluster}/replays", { params: { path: { cluster } }, body }));
  };
  const replay = useMutation({ mutationFn: () => send(false) });
  const { data, error, isPending } = replay;
  const count = counted(records.length, "record");
  const environment = clusters?.find(({ name }) => name === target.cluster)?.environment;
  const finish = () => {
    if (data && !data.error) choose(new Map());
    onClose();
  };

  return (
    <Dialog
      title={`Replay ${count}`}
      description="Keys, values and headers are sent byte for byte."
      onClose={isPending ? undefined : finish}
    >
      {!rehearsal && (
        <TargetForm
          target={target}
          onChange={setTarget}
          rehearse={() => send(true)}
          onDone={setRehearsal}
          onClose={onClose}
        />
      )}
      {rehearsal && !data && (
        <>
          <p>
            Send {count} from {topic.name} to <strong>{target.topic}</strong> on{" "}
            <strong>{target.cluster}</strong>
            {environment && ` (${environment})`}? Its consumers will get them, and this cannot be
            undone.
          </p>
          {target.cluster === cluster && target.topic === topic.name && (
            <Notice tone="warning">
              This is the topic that they came from, so it will have them twice.
            </Notice>
          )}
          {hidden > 0 && (
            <Notice tone="warning">The filter box hides {formatCount(hidden)} of them.</Notice>
          )}
          <Warnings warnings={rehearsal.warnings} />
          {error && (
            <Notice tone="danger">
              {error.message}{" "}
              {!(error instanceof ApiError) || error.code === "offline"
                ? "They may have been sent, so look before you try again."
                : "Nothing was sent."}
            </Notice>
          )}
          <DialogActions>
            <Button
              autoFocus
              disabled={isPending}
              onClick={() => {
                replay.reset();
                setRehearsal(undefined);
              }}
            >
              Back
            </Button>
            <Button variant="primary" disabled={isPending} onClick={() => replay.mutate()}>
              Send {count}
            </Button>
          </DialogActions>
        </>
      )}
      {data && (
        <>
          <Outcome written={data} count={records.length} to={target.topic} />
          <DialogActions>
            <Button autoFocus onClick={finish}>
              Done
            </Button>
          </DialogActions>
        </>
      )}
    </Dialog>
  );
}
