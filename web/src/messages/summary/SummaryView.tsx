import { ChartColumn, CircleDashed, Download, SearchX } from "lucide-react";
import { useState } from "react";
import { ApiError } from "../../api/problem";
import { formatCount } from "../../lib/format";
import { Button } from "../../ui/controls";
import { Empty, Loading } from "../../ui/feedback";
import { ExportDialog } from "../actions/ExportDialog";
import { useMessages } from "../context";
import { isCeiling } from "../read";
import type { Answer } from "./ask";
import { GroupChart } from "./GroupChart";
import { GroupingForm } from "./GroupingForm";
import type { Groups } from "./groups";
import { GroupTable } from "./GroupTable";
import styles from "./Summary.module.css";
import { type Asked, isUnderWay } from "./useAnswer";

const starters = ["partition", "key", "time:1h"];

function Prompt() {
  const { setGrouping } = useMessages();
  const actions = starters.map((target) => (
    <Button key={target} onClick={() => setGrouping({ by: [target], stats: [] })}>
      By <code>{target}</code>
    </Button>
  ));
  return (
    <Empty icon={ChartColumn} title="Count the matches" actions={actions}>
      Choose a field to group by, a statistic, or both.
    </Empty>
  );
}

/** What the table and the chart leave out, in a few words. */
function shortfallOf({ content: { groups }, end }: Answer<Groups>): string {
  const { groups: all = 0 } = end;
  return [
    isCeiling(end.stop) ? "only a part of the range" : !end.complete && "with gaps",
    all > groups.length &&
      `the largest ${formatCount(groups.length)} of ${formatCount(all)} groups`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function Body({ asked }: { asked: Asked<Groups> }) {
  const { summary } = useMessages();
  const [chosen, choose] = useState("");
  const { phase, answer } = asked;
  if (!summary) return <Prompt />;
  if (isUnderWay(asked)) return <Loading />;
  if (!answer?.content.groups.length) {
    return phase === "unmatched" || answer?.end.complete ? (
      <Empty icon={SearchX} title="No matches" />
    ) : (
      <Empty icon={CircleDashed} title="Nothing was counted" />
    );
  }
  const shortfall = shortfallOf(answer);
  return (
    <>
      {summary.by.length > 0 && (
        <GroupChart {...answer.content} {...{ shortfall, chosen, choose }} />
      )}
      <GroupTable {...answer.content} />
      {shortfall && <p className={styles.footer}>Not the whole summary: {shortfall}</p>}
    </>
  );
}

/** The matches in groups: the form that chooses them, a chart and a table. */
export function SummaryView({ asked }: { asked: Asked<Groups> }) {
  const { topic, summary } = useMessages();
  const [exporting, setExporting] = useState(false);
  return (
    <section aria-label="Summary" className={styles.summary}>
      <GroupingForm
        refused={asked.error instanceof ApiError ? asked.error.member : undefined}
        onApply={asked.again}
      >
        {topic.permissions.includes("messages.export") && (
          <Button icon={Download} disabled={!asked.answer} onClick={() => setExporting(true)}>
            CSV
          </Button>
        )}
      </GroupingForm>
      <Body asked={asked} />
      {exporting && summary && (
        <ExportDialog summary={summary} onClose={() => setExporting(false)} />
      )}
    </section>
  );
}
