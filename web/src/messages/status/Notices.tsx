import { counted, formatCount } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { useMessages } from "../context";
import { isFiltered } from "../draft";
import type { Read } from "../read";
import { flawsOf } from "./flaws";
import { FromBeginning } from "./FromBeginning";
import { boundsOf, leftOlderRecords, recentHint } from "./range";
import styles from "./ReadStatus.module.css";

function Ceiling({ read: { start, end, lifted, canResume, search } }: { read: Read }) {
  const isBounded = boundsOf(search, useZone()).length > 0 || search.recent !== undefined;
  const { reader } = useMessages();
  const actions = canResume && (
    <>
      <Button small onClick={() => reader.resume()}>
        Continue
      </Button>
      {!lifted && (
        <Button small onClick={() => reader.resume({ wholeTopic: true })}>
          Search the whole {isBounded ? "range" : "topic"}
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="warning" actions={actions}>
      {end?.stop === "scan-ceiling"
        ? `Stopped at the ${formatCount(start?.maxScan ?? end.scanned)}-record scan ceiling.`
        : `Ran out of time after ${start?.maxSeconds ?? end?.seconds} s.`}{" "}
      The rest is not searched yet.{lifted && " This server allows no more at a time."}
    </Notice>
  );
}

/** What the user has to know about a read beyond its counts, and the ways on. */
export function Notices({ read }: { read: Read }) {
  const { reader } = useMessages();
  const { phase, end, search, rows, canResume } = read;
  const stop = phase === "ended" ? end?.stop : undefined;
  return (
    <div className={styles.notices}>
      {phase === "failed" && (
        <Notice
          tone="danger"
          actions={
            canResume && (
              <Button small onClick={() => reader.resume()}>
                Continue
              </Button>
            )
          }
        >
          {read.error?.message}{" "}
          {rows.length > 0 && "The rows below are only those that came before."}
        </Notice>
      )}
      {(stop === "scan-ceiling" || stop === "time-ceiling") && <Ceiling read={read} />}
      {read.full && stop !== "end" && (
        <Notice tone="warning">
          The browser can hold no more than these {counted(rows.length, "row")}. Narrow the search,
          or export it.
        </Notice>
      )}
      {rows.length > 0 && isFiltered(search) && leftOlderRecords(read) && (
        <Notice actions={<FromBeginning small />}>{recentHint(search)}</Notice>
      )}
      {flawsOf(read).map((flaw, place) => (
        <Notice key={place} tone="warning">
          {flaw}
        </Notice>
      ))}
    </div>
  );
}
