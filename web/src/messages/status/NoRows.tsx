import {
  CircleAlert,
  CircleDashed,
  Inbox,
  Pause,
  Radio,
  Search,
  SearchX,
  TriangleAlert,
} from "lucide-react";
import { useZone } from "../../lib/preferences";
import { Empty, Loading } from "../../ui/feedback";
import { useMessages, useRead } from "../context";
import { isFiltered } from "../draft";
import type { Read } from "../read";
import { oversightsOf } from "./oversights";
import { boundsOf, leftOlderRecords, recentHint } from "./range";
import { searchedText } from "./skips";
import { OlderToo, Wider } from "./Wider";

function Finished({ read }: { read: Read }) {
  const { topic } = useMessages();
  const { search, pins, scanned, skipped, end, heldBack } = read;
  const bounds = boundsOf({ ...search, ...pins }, useZone()).join(" ");
  const startsLate =
    search.from !== undefined || Boolean(search.offset) || search.fromGroup !== undefined;
  const further = startsLate && (
    <Wider change={{ start: "beginning", startAt: "" }}>Switch to From the beginning</Wider>
  );
  const oversights = oversightsOf(search);
  const isRecent = leftOlderRecords(read);
  const reasons = [
    isRecent && recentHint(search),
    ...oversights.map(({ text }) => text),
    topic.masks.length > 0 && "A search does not see what masks hide.",
  ]
    .filter(Boolean)
    .join(" ");
  const offers = (
    <>
      {isRecent && <OlderToo variant="primary" />}
      {oversights.map(({ offer, change }) => (
        <Wider key={offer} change={change}>
          {offer}
        </Wider>
      ))}
      {further}
    </>
  );

  if (!end?.complete) {
    return (
      <Empty icon={TriangleAlert} title="Some records could not be searched" actions={offers}>
        Nothing was found in the others. The notice above says what was left out. {reasons}
      </Empty>
    );
  }
  if (!isFiltered(search) || scanned + skipped === 0) {
    if (bounds)
      return (
        <Empty icon={Inbox} title="No records in this range" actions={further}>
          The topic has none {bounds}.
        </Empty>
      );
    return (
      <Empty
        icon={Inbox}
        title={heldBack.length > 0 ? "No committed records" : "This topic is empty"}
      />
    );
  }
  if (isRecent) {
    return (
      <Empty icon={SearchX} title="No recent matches" actions={offers}>
        {reasons}
      </Empty>
    );
  }
  return (
    <Empty icon={SearchX} title="No matches" actions={offers}>
      <span>
        {searchedText(read)}
        {bounds ? ` ${bounds}` : heldBack.length === 0 && ", which is the whole topic"}.
      </span>{" "}
      {reasons}
    </Empty>
  );
}

/** Stands in for the rows when the read has none. How to go on after an early stop is `ReadStatus`'s to offer. */
export function NoRows() {
  const { starting } = useMessages();
  const read = useRead();
  const { phase, search, end } = read;
  const filtered = isFiltered(search);

  if (starting) return <Loading />;
  if (phase === "idle") return <Empty icon={Search} title="Nothing has been read yet" />;
  if (phase === "running" && search.follow) {
    return (
      <Empty icon={Radio} title={`Waiting for new ${filtered ? "matches" : "records"}`}>
        They appear here as they are written.
      </Empty>
    );
  }
  if (phase === "running")
    return filtered ? (
      <Empty icon={Search} title="Searching…">
        Matches appear here as they are found.
      </Empty>
    ) : (
      <Loading />
    );
  if (phase === "paused") return <Empty icon={Pause} title="Nothing arrived before the pause" />;
  if (phase === "ended" && end?.stop === "end") return <Finished read={read} />;
  return (
    <Empty
      icon={phase === "failed" ? CircleAlert : CircleDashed}
      title={`The ${filtered ? "search" : "read"} did not finish`}
    >
      The part that was not read may hold {filtered ? "matches" : "records"}.
    </Empty>
  );
}
