import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, dataOf } from "../../api/client";
import { sentence } from "../../api/problem";
import type { Api } from "../../api/types";
import { counted, formatSize } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { Dialog, DialogActions } from "../../ui/overlays";
import { download } from "../../ui/transfer";
import { useMessages } from "../context";
import { flawsOf } from "../status/flaws";
import { skippedClause } from "../status/skips";
import { Progress } from "../status/Progress";
import type { Grouping } from "../summary/grouping";
import { everyMatch } from "../summary/scope";
import styles from "./Actions.module.css";
import { type Choice, Choices } from "./Choices";
import { cautionOn, partsToSave } from "./file";
import { type Output, receive } from "./output";
import { scopesOf } from "./scopes";
import { filterSummary } from "./summary";
import { Unrun } from "./Unrun";

interface Form extends Choice {
  form: Api["ExportRequest"]["form"];
  extension: string;
}

const jsonLines: Form = {
  form: "json",
  extension: "jsonl",
  label: "JSON Lines",
  hint: "Whole records, one a line",
};
const csv: Form = { form: "csv", extension: "csv", label: "CSV", hint: "For a spreadsheet" };
const summaryForms: Form[] = [csv, { ...jsonLines, hint: "One group a line" }];
const formsFor = (masked: boolean): Form[] => [
  jsonLines,
  csv,
  { form: "value", extension: "txt", label: "Values", hint: "Only the values, one a line" },
  {
    form: "export",
    extension: "lossless.jsonl",
    label: "Lossless",
    disabled: masked,
    hint: masked
      ? "Not allowed, as it would reveal masked fields"
      : "The stored bytes, for replay or searching offline",
  },
];

function shortfall({ error, stop }: Api["EndEvent"]): string {
  if (error) return sentence(error.detail);
  return stop === "end"
    ? "Some records could not be searched."
    : "It reached the most that this server allows in one read.";
}

interface Made {
  output: Output;
  name: string;
  parts: BlobPart[];
  /** A warning about the file's contents. With one, the file is saved only on request. */
  caution?: string;
  isSummary: boolean;
}

function Outcome({ output: { file, end }, name, parts, caution, isSummary }: Made) {
  const [isSaved, setSaved] = useState(end.complete && !caution);
  const summed = isSummary ? "a summary of " : "";
  const contents = `${summed}${counted(end.matched, "record")}, ${formatSize(file.size)}`;
  const save = () => {
    download(name, parts);
    setSaved(true);
  };
  return (
    <>
      {isSaved ? (
        <Notice tone="success">
          Saved {name} with {contents}.
        </Notice>
      ) : end.complete ? (
        <Notice
          tone="warning"
          actions={
            <Button small onClick={save}>
              Save anyway
            </Button>
          }
        >
          Not saved yet. {caution}
        </Notice>
      ) : (
        <Notice
          tone="danger"
          actions={
            end.matched > 0 && (
              <Button small onClick={() => download(`incomplete-${name}`, parts)}>
                Save the part
              </Button>
            )
          }
        >
          The export is not whole, so it was not saved. {shortfall(end)} It has {contents}.{" "}
          {caution}
        </Notice>
      )}
      {flawsOf(end).map((flaw) => (
        <Notice key={flaw} tone="warning">
          {flaw}
        </Notice>
      ))}
    </>
  );
}

/** Exports the records of the search that ran, or with `summary` their groups. */
export function ExportDialog({ summary, onClose }: { summary?: Grouping; onClose: () => void }) {
  const { cluster, topic, reader } = useMessages();
  const zone = useZone();
  const [scopes] = useState(() => scopesOf(reader.store.get(), zone));
  const [scope, setScope] = useState(scopes[0]);
  const [form, setForm] = useState(summary ? csv : jsonLines);
  const [progress, setProgress] = useState<Api["ProgressEvent"]>();
  const abort = useRef<AbortController>(undefined);
  useEffect(() => () => abort.current?.abort(), []);

  const exporting = useMutation({
    gcTime: 0,
    mutationFn: async (): Promise<Made> => {
      const { signal } = (abort.current = new AbortController());
      setProgress(undefined);
      const search = summary ? { ...everyMatch(reader.store.get()), ...summary } : scope.search;
      const body = { ...search, topics: [topic.name], form: form.form, events: true };
      const stream = await dataOf(
        api.POST("/clusters/{cluster}/exports", {
          params: { path: { cluster } },
          body,
          signal,
          parseAs: "stream",
        }),
      );
      const output = await receive(stream!, setProgress);
      const caution = await cautionOn(output.file, form.form);
      signal.throwIfAborted();
      const name = `${topic.name}${summary ? "-summary" : ""}.${form.extension}`;
      const parts = partsToSave(output.file, form.form);
      if (output.end.complete && !caution) download(name, parts);
      return { output, name, parts, caution, isSummary: Boolean(summary) };
    },
  });
  const { isPending, data, error } = exporting;
  const cancel = () => {
    abort.current?.abort();
    exporting.reset();
  };

  return (
    <Dialog
      title={summary ? "Export the summary" : "Export"}
      description={
        summary
          ? `The matches are counted again, and the file has ${summary.top ? `the ${counted(summary.top, "largest group")}` : "every group"}.`
          : "The search runs again, with no limit on rows."
      }
      onClose={isPending ? undefined : onClose}
    >
      <Unrun />
      <div className={styles.summary}>
        <bdi>{filterSummary(scope.search)}</bdi>
      </div>
      <fieldset disabled={isPending} className={styles.fields}>
        {!summary && (
          <Choices legend="Records" choices={scopes} chosen={scope} onChange={setScope} />
        )}
        <Choices
          legend="Form"
          choices={summary ? summaryForms : formsFor(topic.masks.length > 0)}
          chosen={form}
          onChange={setForm}
        />
      </fieldset>
      {isPending && (
        <>
          <Progress label="Export" share={progress?.share ?? 0} />
          <p className="soft">
            {counted(progress?.matched ?? 0, "record")} found in{" "}
            {counted(progress?.scanned ?? 0, "record")} scanned{progress && skippedClause(progress)}
          </p>
        </>
      )}
      {error && <Notice tone="danger">{error.message} Nothing was saved.</Notice>}
      {data && <Outcome key={exporting.submittedAt} {...data} />}
      <DialogActions>
        {!isPending && <Button onClick={onClose}>{data ? "Done" : "Cancel"}</Button>}
        <Button
          variant={isPending ? undefined : "primary"}
          onClick={isPending ? cancel : () => exporting.mutate()}
        >
          {isPending ? "Cancel the export" : "Export"}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
