import { useQuery } from "@tanstack/react-query";
import { type SubmitEvent, useId, useState } from "react";
import { clustersQuery, topicsQuery } from "../../api/queries";
import type { Api } from "../../api/types";
import { counted, formatCount } from "../../lib/format";
import { useStore } from "../../lib/store";
import { Warnings } from "../../produce/Outcome";
import { OverrideChoices } from "../../produce/OverrideChoices";
import { type Overrides, withoutAdvice } from "../../produce/overrides";
import { failureOf, shortfallOf } from "../../produce/verdict";
import { useChange } from "../../ui/change";
import { Button, Checkbox, Field, Input, Select } from "../../ui/controls";
import { Notice, toast, UnderWay } from "../../ui/feedback";
import { Dialog, DialogActions } from "../../ui/overlays";
import { useMessages } from "../context";
import { hiddenChoices } from "../table/useChoice";
import { type ReplayProgress, runReplay } from "./replay";

const mostSuggested = 50;

interface Target {
  cluster: string;
  topic: string;
  keepPartitions: boolean;
  restamp: boolean;
  /** The overrides apply only to this target topic, so choosing another clears them. */
  overrides: Overrides;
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
  const check = useChange<Api["Written"]>();
  const edit = (change: Partial<Target>) => {
    // What is confirmed has to be what was checked.
    if (check.isPending) return;
    check.reset();
    onChange({ ...target, ...change });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    check.start({ work: rehearse, onDone });
  };
  return (
    <form className="stack" onSubmit={submit}>
      {clusters.length > 1 && (
        <Field label="To cluster">
          <Select
            value={target.cluster}
            options={clusters.map(({ name }) => [name, name] as const)}
            onChange={(cluster) => edit({ cluster, overrides: {} })}
          />
        </Field>
      )}
      <Field label="To topic" error={withoutAdvice(check.error)?.message}>
        <Input
          autoFocus
          required
          list={list}
          value={target.topic}
          onChange={(event) => edit({ topic: event.target.value.trim(), overrides: {} })}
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
      <Checkbox
        checked={target.restamp}
        onChange={(restamp) =>
          edit({ restamp, overrides: { ...target.overrides, keepTimestamps: undefined } })
        }
      >
        Stamp them with the time of sending
      </Checkbox>
      <OverrideChoices
        chosen={target.overrides}
        refusal={check.error}
        onChange={(overrides) =>
          edit({ overrides, restamp: target.restamp && !overrides.keepTimestamps })
        }
      />
      {check.isPending && <UnderWay>Checking each record. Nothing is being sent.</UnderWay>}
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={check.isPending}>
          Review
        </Button>
      </DialogActions>
    </form>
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
    overrides: {},
  });
  const [rehearsal, setRehearsal] = useState<Api["Written"]>();
  const [progress, setProgress] = useState<ReplayProgress>();
  const hidden = useStore(hiddenChoices);
  const send = (dryRun: boolean) => {
    const { cluster: toCluster, topic: to, overrides, ...options } = target;
    const { isolation } = reader.store.get().search;
    const body = {
      topic: topic.name,
      records,
      isolation,
      to,
      toCluster,
      dryRun,
      ...options,
      ...overrides,
    };
    setProgress(undefined);
    return runReplay(cluster, body, setProgress);
  };
  const replay = useChange<Api["Written"]>();
  const { data, error, isPending } = replay;
  const count = counted(records.length, "record");
  const shortfall = data && shortfallOf(data, records.length);
  const confirm = () =>
    replay.start({
      work: () => send(false),
      title: `Replay to ${target.topic}`,
      faultOf: ({ data, error }) =>
        error ? failureOf(error, false) : shortfallOf(data!, records.length),
      onDone: (_, isShown) => !isShown && toast(`Sent ${count} to ${target.topic}`),
    });
  const environment = clusters?.find(({ name }) => name === target.cluster)?.environment;
  const finish = () => {
    if (data && !shortfall) choose(new Map());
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
          {isPending && (
            <UnderWay>
              Read {formatCount(progress?.read ?? 0)} of {count}, and sending to {target.topic}:{" "}
              {formatCount(progress?.taken ?? 0)} so far
            </UnderWay>
          )}
          {error && <Notice tone="danger">{failureOf(error, false)}</Notice>}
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
            <Button variant="primary" busy={isPending} onClick={confirm}>
              Send {count}
            </Button>
          </DialogActions>
        </>
      )}
      {data && (
        <>
          <Notice tone={shortfall ? "danger" : "success"}>
            {shortfall ?? `Sent ${count} to ${target.topic}.`}
          </Notice>
          <Warnings warnings={data.warnings} />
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
