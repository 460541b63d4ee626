import { CircleStop, Search, SearchX } from "lucide-react";
import { useMemo } from "react";
import { useLocation, useNavigate } from "react-router";
import { linkTo } from "../../messages/link";
import { Empty } from "../../ui/feedback";
import { Lanes } from "./Lanes";
import { type Lookup, lookupFragment } from "./lookup";
import { StepList } from "./StepList";
import { type Step, stepsOf } from "./steps";
import type { Timeline } from "./timeline";
import { TimelineStatus } from "./TimelineStatus";
import { useTimeline } from "./useTimeline";

function NoSteps({ timeline: { phase, end }, lookup }: { timeline: Timeline; lookup: Lookup }) {
  const atTheEnd = "The matches are put in order, and shown, when the scan ends.";
  if (phase === "failed") return null;
  if (phase === "running")
    return (
      <Empty icon={Search} title="Looking in every topic that you may read">
        {atTheEnd}
      </Empty>
    );
  if (phase === "stopped")
    return (
      <Empty icon={CircleStop} title="The search was stopped">
        {atTheEnd} A shorter period ends sooner.
      </Empty>
    );
  return (
    <Empty icon={SearchX} title={end?.complete ? "No matches" : "No matches in what was searched"}>
      The text was looked for{lookup.word && " as a whole word"} in keys, values and headers
      {lookup.from && " of the chosen period"}. Internal topics are left out.
    </Empty>
  );
}

interface TimelineViewProps {
  cluster: string;
  lookup: Lookup;
  /** The key of the history's entry. */
  visit: string;
}

/** Runs a lookup once, and draws what it finds. Give it a new `key` for another. */
export function TimelineView({ cluster, lookup, visit }: TimelineViewProps) {
  const run = useTimeline(cluster, lookup, visit);
  const { timeline } = run;
  const steps = useMemo(() => stepsOf(timeline.rows), [timeline.rows]);
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const seekWords = () => void navigate(pathname + lookupFragment({ ...lookup, word: true }));
  const linkOf = ({ row: { topic, partition, offset } }: Step) =>
    linkTo(cluster, topic, {
      search: { partitions: [partition], offset },
      record: { partition, offset },
    });
  return (
    <>
      <TimelineStatus {...run} seekWords={seekWords} />
      {steps.length === 0 ? (
        <NoSteps timeline={timeline} lookup={lookup} />
      ) : (
        <>
          <Lanes steps={steps} linkOf={linkOf} />
          <StepList steps={steps} lookup={lookup} linkOf={linkOf} />
        </>
      )}
    </>
  );
}
