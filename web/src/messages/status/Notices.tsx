import { counted } from "../../lib/format";
import { useZone } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { Notice } from "../../ui/feedback";
import { useMessages } from "../context";
import { isFiltered } from "../draft";
import { isCeiling, type Read } from "../read";
import { ceilingText, flawsOf } from "./flaws";
import { IndexNotices } from "./IndexNotices";
import { boundsOf, leftOlderRecords, recentHint } from "./range";
import styles from "./ReadStatus.module.css";
import { OlderToo, WholeWords } from "./Wider";

function Ceiling({ read: { start, end, lifted, canResume, search } }: { read: Read }) {
  const isBounded = boundsOf(search, useZone()).length > 0 || search.recent !== undefined;
  const { reader } = useMessages();
  if (!end) return null;
  // Latest per key gives no cursor until it has seen every key.
  const goesOn = end.cursor !== null;
  const actions = canResume && (
    <>
      {goesOn && (
        <Button small onClick={() => reader.resume()}>
          Continue
        </Button>
      )}
      {!lifted && (
        <Button small onClick={() => reader.resume({ wholeTopic: true })}>
          Search the whole {isBounded ? "range" : "topic"}
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="warning" actions={actions}>
      {ceilingText(start, end)}{" "}
      {goesOn
        ? "The rest is not searched yet."
        : "Latest per key has to read the whole range before it shows a record."}
      {lifted && " This server allows no more at a time."}
    </Notice>
  );
}

/** A failed read. Resuming would fail again at the record to blame, so it offers to open or pass that record. */
function Failure({ read: { error, failedAt, rows, canResume } }: { read: Read }) {
  const { reader, select } = useMessages();
  const actions = (
    <>
      {failedAt && (
        <Button
          small
          onClick={() => select({ partition: failedAt.partition, offset: failedAt.offset })}
        >
          Open the record
        </Button>
      )}
      {canResume && (
        <Button small onClick={() => reader.resume({ pass: true })}>
          {failedAt ? "Pass it and continue" : "Continue"}
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="danger" actions={actions}>
      {error?.message} {rows.length > 0 && "The rows below are only those that came before."}
    </Notice>
  );
}

/** What the user has to know about a read beyond its counts, and the ways on. */
export function Notices({ read }: { read: Read }) {
  const { reader } = useMessages();
  const { phase, end, search, rows } = read;
  const reconnect = () => {
    reader.halt();
    reader.resume();
  };
  const stop = phase === "ended" ? end?.stop : undefined;
  return (
    <div className={styles.notices}>
      {phase === "failed" && <Failure read={read} />}
      {read.silent && (
        <Notice
          tone="warning"
          actions={
            <Button small onClick={reconnect}>
              Reconnect
            </Button>
          }
        >
          The server has sent nothing for some seconds. The read goes on when it answers.
        </Notice>
      )}
      {read.pins.cursor !== undefined && (
        <Notice>
          This link starts at the offsets that it was made with. Run reads from{" "}
          {search.fromGroup === undefined ? "the Start in the toolbar" : "where the group is now"}.
        </Notice>
      )}
      {isCeiling(stop) && <Ceiling read={read} />}
      {read.full && stop !== "end" && (
        <Notice tone="warning">
          The browser can hold no more than these {counted(rows.length, "row")}. Narrow the search,
          or export it.
        </Notice>
      )}
      {rows.length > 0 && isFiltered(search) && leftOlderRecords(read) && (
        <Notice actions={<OlderToo small />}>{recentHint(search)}</Notice>
      )}
      {flawsOf(read).map((flaw, place) => (
        <Notice key={place} tone="warning">
          {flaw}
        </Notice>
      ))}
      <IndexNotices counts={read} offer={<WholeWords />} />
    </div>
  );
}
