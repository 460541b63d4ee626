import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { sentence } from "../../api/problem";
import type { Api } from "../../api/types";
import { useZone } from "../../lib/preferences";
import { visible } from "../../lib/visible";
import { Loaded, Notice } from "../../ui/feedback";
import { Dialog } from "../../ui/overlays";
import { useMessages } from "../context";
import { describePosition, describeTime } from "../detail/describe";
import { wholeRecordQuery } from "../detail/record";
import type { Position } from "../link";
import styles from "./Compare.module.css";
import { Differences } from "./Differences";
import { compareHeaders, comparePart } from "./records";

type Whole = Api["WholeRecord"];

function Heading({ record }: { record: Whole }) {
  const zone = useZone();
  const { keyNote, valueNote } = record;
  return (
    <div>
      <strong>{describePosition(record)}</strong>
      <p>{describeTime(record.timestamp, zone)}</p>
      {keyNote && <p>Key: {visible(sentence(keyNote))}</p>}
      {valueNote && <p>Value: {visible(sentence(valueNote))}</p>}
    </div>
  );
}

function Compared({ first, second }: { first: Whole; second: Whole }) {
  const parts = useMemo(
    () => ({
      Key: comparePart(first, second, "key"),
      Value: comparePart(first, second, "value"),
      Headers: compareHeaders(first.headers, second.headers),
    }),
    [first, second],
  );
  const masks = useMessages().topic.masks.map(({ name }) => name);
  return (
    <div role="group" aria-label="Differences" tabIndex={0} className={styles.compared}>
      <div className={styles.records}>
        <span />
        <Heading record={first} />
        <Heading record={second} />
      </div>
      {masks.length > 0 && (
        <Notice tone="warning">
          Masked by {masks.join(", ")}. What is hidden may differ where these look the same.
        </Notice>
      )}
      {Object.entries(parts).map(([title, comparison]) => (
        <Differences key={title} title={title} comparison={comparison} />
      ))}
    </div>
  );
}

export interface RecordPair {
  first: Position;
  second: Position;
}

/** Fetches both records whole, as a row may be only a preview, and shows how they differ. */
export function CompareDialog({ first, second, onClose }: RecordPair & { onClose: () => void }) {
  const messages = useMessages();
  const [read] = useState(messages.reader.store.get);
  const one = useQuery(wholeRecordQuery(messages, read, first));
  const other = useQuery(wholeRecordQuery(messages, read, second));
  return (
    <Dialog wide title="Compare two records" onClose={onClose}>
      <Loaded query={one}>
        {(first) => (
          <Loaded query={other}>{(second) => <Compared first={first} second={second} />}</Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}
