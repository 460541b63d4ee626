import { FunnelX } from "lucide-react";
import { useEffect, useMemo } from "react";
import { counted, formatCount } from "../../lib/format";
import { Button } from "../../ui/controls";
import { Empty } from "../../ui/feedback";
import { CompareButton } from "../compare/CompareButton";
import { useMessages, useRead } from "../context";
import type { Narrowed } from "../narrow/narrower";
import { useNarrowing } from "../narrow/useNarrowing";
import { idOf } from "../read";
import { NoRows } from "../status/NoRows";
import { Grid } from "./Grid";
import styles from "./Results.module.css";
import { hiddenChoices } from "./useChoice";

function NothingMatches({ total }: { total: number }) {
  const { draft, edit, run } = useMessages();
  // Most recent would only look through the same records again, and From now through no older ones.
  const search = () =>
    run(
      draft.start === "now"
        ? { start: "beginning" }
        : draft.start === "recent"
          ? { start: undefined }
          : {},
    );
  const going = [
    draft.word && draft.mode === "contains" && "whole words",
    !draft.anywhere && "values",
  ].filter(Boolean);
  const actions = (
    <>
      <Button onClick={() => edit({ text: "" })}>Clear the filter</Button>
      <Button variant="primary" onClick={search}>
        Search the topic
      </Button>
    </>
  );
  return (
    <Empty icon={FunnelX} title="Nothing matches the filter" actions={actions}>
      It hides the {counted(total, "record")} that arrived
      {going.length > 0 && `, going by ${going.join(" in ")} alone`}.<br />
      Clear it, or press Run to search the topic.
    </Empty>
  );
}

function Footer({ narrowed, changing }: { narrowed?: Narrowed; changing: boolean }) {
  const { chosen, choose } = useMessages();
  const hidden = useMemo(
    () =>
      narrowed && chosen.size > 0
        ? chosen.size - narrowed.rows.filter((row) => chosen.has(idOf(row))).length
        : 0,
    [narrowed, chosen],
  );
  useEffect(() => hiddenChoices.set(hidden), [hidden]);
  if (!narrowed && chosen.size === 0) return null;
  const [first, second] = chosen.size === 2 ? chosen.values() : [];
  return (
    <div className={styles.footer}>
      <p aria-live={changing ? "off" : "polite"} className="grow truncate">
        {narrowed && (
          <strong>
            {formatCount(narrowed.rows.length)} of {formatCount(narrowed.total)} shown
          </strong>
        )}
        {narrowed &&
          narrowed.unsure > 0 &&
          `, with ${formatCount(narrowed.unsure)} that only Run can check`}
      </p>
      {chosen.size > 0 && (
        <>
          <span>
            {formatCount(chosen.size)} chosen
            {hidden > 0 && `, ${formatCount(hidden)} of them not shown`}
          </span>
          {first && second && <CompareButton first={first} second={second} />}
          <Button
            small
            variant="quiet"
            aria-label="Clear the chosen rows"
            onClick={() => choose(new Map())}
          >
            Clear
          </Button>
        </>
      )}
    </div>
  );
}

export function Results() {
  const { draft } = useMessages();
  const read = useRead();
  const { narrowed, pending, spansIn, show } = useNarrowing(draft, read);
  const rows = narrowed?.rows ?? read.rows;
  return (
    <div className={styles.results}>
      <Grid
        key={read.serial}
        read={read}
        rows={rows}
        busy={pending}
        spansIn={spansIn}
        show={show}
      />
      {rows.length === 0 && (narrowed ? <NothingMatches total={narrowed.total} /> : <NoRows />)}
      <Footer narrowed={narrowed} changing={read.phase === "running"} />
    </div>
  );
}
