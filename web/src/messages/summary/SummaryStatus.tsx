import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleStop,
  RefreshCw,
  TriangleAlert,
} from "lucide-react";
import { counted } from "../../lib/format";
import { Button } from "../../ui/controls";
import { useMessages } from "../context";
import { isCeiling } from "../read";
import { useShownSearch } from "../shown";
import { IndexNotices } from "../status/IndexNotices";
import strip from "../status/ReadStatus.module.css";
import { skippedClause } from "../status/skips";
import { type State, Strip } from "../status/Strip";
import { WholeWords } from "../status/Wider";
import { Caveats } from "./Caveats";
import type { Groups } from "./groups";
import { coverageOf } from "./scope";
import styles from "./Summary.module.css";
import { type Asked, isUnderWay } from "./useAnswer";

function stateOf({ phase, answer }: Asked<Groups>): State {
  if (phase === "idle") return ["Not run", "neutral", CircleDashed];
  if (phase === "waiting") return ["Waiting for matches", "info"];
  if (phase === "counting") return ["Counting", "info"];
  if (phase === "failed") return ["Failed", "danger", CircleAlert];
  if (phase === "stopped" || isCeiling(answer?.end.stop))
    return ["Stopped before the end", "warning", CircleStop];
  return answer && !answer.end.complete
    ? ["Ended with gaps", "warning", TriangleAlert]
    : ["Reached the end", "success", Check];
}

function countsOf({ phase, answer, progress }: Asked<Groups>, follows: boolean): string {
  if (progress) return `${counted(progress.scanned, "record")} scanned${skippedClause(progress)}`;
  if (!answer) return phase === "unmatched" ? "0 groups" : "";
  const { groups = answer.content.groups.length } = answer.end;
  return `${counted(groups, "group")} of ${coverageOf(answer, follows)}${skippedClause(answer.end)}`;
}

/** How the summary is going, or how it ended. It stands in for the status of the rows. */
export function SummaryStatus({ asked }: { asked: Asked<Groups> }) {
  const { reader } = useMessages();
  const { search, edited } = useShownSearch();
  const follows = Boolean(search.follow);
  const running = isUnderWay(asked);
  const counts = asked.progress ?? asked.answer?.end;
  const stop = () => {
    asked.stop();
    if (!follows) reader.halt();
  };
  return (
    <Strip
      name="Summary"
      state={stateOf(asked)}
      counts={countsOf(asked, follows)}
      pace={counts}
      edited={edited}
      running={running}
      progress={running ? { share: asked.share, stop } : undefined}
      notices={
        <>
          <Caveats asked={asked} className={styles.caveats} />
          <div className={strip.notices}>
            {counts && <IndexNotices counts={counts} offer={<WholeWords />} />}
          </div>
        </>
      }
    >
      {(asked.phase === "stopped" || (follows && asked.answer)) && (
        <Button small icon={RefreshCw} onClick={asked.again}>
          Count again
        </Button>
      )}
    </Strip>
  );
}
