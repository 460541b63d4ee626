import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleStop,
  Pause,
  Radio,
  TriangleAlert,
} from "lucide-react";
import { counted } from "../../lib/format";
import { Button } from "../../ui/controls";
import { useMessages, useRead } from "../context";
import { isFiltered } from "../draft";
import type { Read } from "../read";
import { useShownSearch } from "../shown";
import { Notices } from "./Notices";
import { countedRows, leftOlderRecords } from "./range";
import styles from "./ReadStatus.module.css";
import { skippedClause } from "./skips";
import { type State, Strip } from "./Strip";

function stateOf(read: Read, starting: boolean): State {
  const { phase, search, end } = read;
  if (starting) return ["Starting", "info"];
  if (phase === "idle") return ["Not run", "neutral", CircleDashed];
  if (read.silent) return ["No answer", "warning", TriangleAlert];
  if (phase === "running" && search.follow) return ["Live", "success", Radio];
  if (phase === "running") return [isFiltered(search) ? "Searching" : "Reading", "info"];
  if (phase === "paused") return ["Paused", "neutral", Pause];
  if (phase === "failed") return ["Failed", "danger", CircleAlert];
  if (phase === "ended" && end?.stop === "limit")
    return ["Reached the limit", "neutral", CircleStop];
  if (phase === "stopped" || end?.stop !== "end")
    return ["Stopped before the end", "warning", CircleStop];
  if (!end.complete) return ["Ended with gaps", "warning", TriangleAlert];
  if (!leftOlderRecords(read)) return ["Reached the end", "success", Check];
  return isFiltered(search)
    ? ["Searched only the most recent", "neutral", CircleStop]
    : ["Read the most recent", "success", Check];
}

function countsOf(read: Read): string {
  const { search, matched, scanned } = read;
  return (
    countedRows(matched, search) +
    (isFiltered(search) ? ` in ${counted(scanned, "record")} scanned` : "") +
    skippedClause(read)
  );
}

/** How the read is going, or how it ended. */
export function ReadStatus() {
  const { reader, starting } = useMessages();
  const { edited } = useShownSearch();
  const read = useRead();
  const { phase, search, canResume, dropped } = read;
  const bounded = starting || (phase === "running" && !search.follow);
  const more =
    phase === "stopped"
      ? "Continue"
      : phase === "ended" && read.end?.stop === "limit" && "Load more";
  return (
    <Strip
      name="Read"
      state={stateOf(read, starting)}
      counts={starting || phase === "idle" ? "" : countsOf(read)}
      pace={starting || search.follow ? undefined : read}
      edited={edited}
      running={phase === "running"}
      progress={
        bounded ? { share: starting ? 0 : (read.share ?? 0), stop: () => reader.halt() } : undefined
      }
      notices={<Notices read={read} />}
    >
      {dropped > 0 && (
        <span className={styles.warning}>
          Dropped the oldest {counted(dropped, "row")} to make room
        </span>
      )}
      {canResume && more && (
        <Button small onClick={() => reader.resume()}>
          {more}
        </Button>
      )}
    </Strip>
  );
}
