import { Plus, X } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { explain } from "../../api/problem";
import { Button, FieldError, IconButton, Input, Select } from "../../ui/controls";
import { spellTarget } from "../condition";
import { useMessages } from "../context";
import { wholeNumber } from "../draft";
import type { Row } from "../read";
import { Joined } from "../toolbar/Control";
import { Suggest } from "../toolbar/Suggest";
import { selectorsIn } from "../toolbar/suggestions";
import { type Grouping, mostGroups, partsOf } from "./grouping";
import styles from "./Summary.module.css";

const mostTargets = 8;
const mostStats = 16;
const functions = ["sum", "avg", "min", "max", "p50", "p95", "p99", "distinct"];
const otherTargets = ["key", "partition", "schema", "time:1m", "time:1h", "time:1d", "timestamp"];

function targetsIn(rows: readonly Row[]): string[] {
  const inRecords = (["value", "key", "header"] as const).flatMap((scope) =>
    selectorsIn(rows, scope).map((selector) => spellTarget(scope, selector)),
  );
  return [...inRecords, ...otherTargets];
}

/** The form as typed. It may have blanks, which are left out. */
interface Typed {
  by: string[];
  stats: [name: string, target: string][];
  top: string;
}

const typedOf = ({ by, stats, top }: Grouping): Typed => ({
  by: by.length > 0 ? by : [""],
  stats: stats.map(partsOf),
  top: String(top ?? ""),
});

function groupingOf({ by, stats, top }: Typed): Grouping {
  const spelt = stats.filter(([, target]) => target.trim()).map((parts) => parts.join(":").trim());
  return {
    by: [...new Set(by.map((target) => target.trim()).filter(Boolean))],
    stats: [...new Set(spelt)],
    ...(top.trim() && { top: wholeNumber("top", top, 1, mostGroups) }),
  };
}

interface GroupingFormProps {
  /** The member that the server blamed, such as "by[0]". */
  refused?: string;
  /** Apply was pressed, which counts again even if nothing has changed. */
  onApply: () => void;
  /** Goes after Apply. */
  children: ReactNode;
}

/** Chooses the targets and the statistics. */
export function GroupingForm({ refused, onApply, children }: GroupingFormProps) {
  const { reader, grouping, setGrouping, starting } = useMessages();
  const [typed, setTyped] = useState(() => typedOf(grouping));
  const [topFault, setTopFault] = useState<string>();
  const [applied, setApplied] = useState(grouping);
  if (applied !== grouping) {
    setApplied(grouping);
    setTyped(typedOf(grouping));
  }
  const { by, stats, top } = typed;
  const edit = (change: Partial<Typed>) => {
    setTyped({ ...typed, ...change });
    setTopFault(undefined);
  };

  const apply = (then?: () => void) => {
    try {
      setGrouping(groupingOf(typed));
      then?.();
    } catch (error) {
      setTopFault(explain(error));
    }
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    apply(onApply);
  };
  // Run takes what is typed here too.
  const onRun = useEffectEvent(() => apply());
  useEffect(() => {
    if (starting) onRun();
  }, [starting]);

  const form = useRef<HTMLFormElement>(null);
  const editAndFocus = (change: Partial<Typed>, label: string) => {
    flushSync(() => edit(change));
    form.current?.querySelector<HTMLElement>(`[aria-label="${label}"]`)?.focus();
  };
  const suggestions = () => targetsIn(reader.store.get().rows);

  return (
    <form ref={form} aria-label="Grouping" className={styles.form} onSubmit={submit}>
      <div className={styles.parts}>
        {by.map((target, at) => (
          <Joined key={at} label={at === 0 ? "Group by" : "and"} invalid={refused === `by[${at}]`}>
            <Suggest
              aria-label={`Group by ${at + 1}`}
              aria-invalid={refused === `by[${at}]` || undefined}
              className={styles.target}
              placeholder="$.status"
              value={target}
              suggestions={suggestions}
              onChange={(to) => edit({ by: by.with(at, to) })}
            />
            {by.length > 1 && (
              <IconButton
                label={`Remove grouping ${at + 1}`}
                icon={X}
                onClick={() => editAndFocus({ by: by.toSpliced(at, 1) }, "Add a grouping")}
              />
            )}
          </Joined>
        ))}
        <IconButton
          label="Add a grouping"
          icon={Plus}
          disabled={by.length >= mostTargets}
          onClick={() => editAndFocus({ by: [...by, ""] }, `Group by ${by.length + 1}`)}
        />
        {stats.map(([name, target], at) => (
          <Joined key={at} invalid={refused === `stats[${at}]`}>
            <Select
              aria-label={`Statistic ${at + 1}`}
              value={name}
              options={[...new Set([...functions, name])].map((each) => [each, each] as const)}
              onChange={(to) => edit({ stats: stats.with(at, [to, target]) })}
            />
            <Suggest
              aria-label={`Field of statistic ${at + 1}`}
              aria-invalid={refused === `stats[${at}]` || undefined}
              className={styles.target}
              placeholder="$.amount"
              value={target}
              suggestions={suggestions}
              onChange={(to) => edit({ stats: stats.with(at, [name, to]) })}
            />
            <IconButton
              label={`Remove statistic ${at + 1}`}
              icon={X}
              onClick={() => editAndFocus({ stats: stats.toSpliced(at, 1) }, "Add a statistic")}
            />
          </Joined>
        ))}
        <Button
          variant="quiet"
          icon={Plus}
          aria-label="Add a statistic"
          disabled={stats.length >= mostStats}
          onClick={() =>
            editAndFocus(
              { stats: [...stats, ["sum", ""]] },
              `Field of statistic ${stats.length + 1}`,
            )
          }
        >
          Statistic
        </Button>
        <FieldError>{topFault && `Top: ${topFault}`}</FieldError>
      </div>
      <Joined label="Top" invalid={Boolean(topFault)}>
        <Input
          aria-label="Top"
          aria-invalid={Boolean(topFault) || undefined}
          inputMode="numeric"
          className={styles.top}
          placeholder="All"
          value={top}
          onChange={(event) => edit({ top: event.target.value })}
        />
      </Joined>
      <Button type="submit" variant="primary">
        Apply
      </Button>
      {children}
    </form>
  );
}
