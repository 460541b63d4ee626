import { ApiError, explain, sentence } from "../api/problem";
import type { Api } from "../api/types";
import { counted, formatCount } from "../lib/format";
import { Notice } from "../ui/feedback";

export interface Attempt {
  dryRun: boolean;
  /** How many records were asked for. */
  count: number;
  written: Api["Written"];
}

function Shortfall({ count, written: { sent, inDoubt, firstMissing, error } }: Attempt) {
  return (
    <Notice tone="danger">
      Sent {formatCount(sent)} of {counted(count, "record")}.
      {inDoubt > 0 && ` ${formatCount(inDoubt)} more may have arrived.`}
      {firstMissing !== undefined &&
        count > 1 &&
        ` The first with no acknowledgement is number ${formatCount(firstMissing)}.`}
      {error && ` ${sentence(error.detail)}`}
    </Notice>
  );
}

export function Outcome({ attempt }: { attempt: Attempt }) {
  const { dryRun, count, written } = attempt;
  return (
    <>
      {written.error || (!dryRun && written.sent < count) ? (
        <Shortfall {...attempt} />
      ) : (
        <Notice tone="success">
          {dryRun
            ? `Checked ${counted(count, "record")} and found no fault. Nothing was sent.`
            : `Sent ${counted(written.sent, "record")}.`}
        </Notice>
      )}
      {written.warnings.map((warning, index) => (
        <Notice key={index} tone="warning">
          {sentence(warning)}
        </Notice>
      ))}
    </>
  );
}

/** The members that have a control, which shows their refusals. */
const placed = /^((key|value)(Serde|Subject)?|headers|partition|repeat)($|[.[])/;

export function Failure({ error, dryRun }: { error: Error; dryRun: boolean }) {
  const problem = error instanceof ApiError ? error : undefined;
  // Without the server's own answer, there is no telling how far it got.
  const isInDoubt =
    !dryRun && (!problem || problem.code === "offline" || problem.code === "internal");
  const cause = placed.test(problem?.member ?? "") ? "Correct the marked field." : explain(error);
  return (
    <Notice tone="danger">
      {isInDoubt
        ? `${cause} The records may have been sent, so look at the topic before you send them again.`
        : `Nothing was sent. ${cause}`}
    </Notice>
  );
}
