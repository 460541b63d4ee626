import { ChartColumn, ChevronRight, CircleMinus, EyeOff } from "lucide-react";
import { classes } from "../../lib/classes";
import { counted, formatCount } from "../../lib/format";
import { visible } from "../../lib/visible";
import { Button } from "../../ui/controls";
import { Badge } from "../../ui/feedback";
import { type Condition, spell } from "../condition";
import { useMessages } from "../context";
import { labelOf } from "../summary/values";
import { ValueText } from "../summary/ValueText";
import { offersFor } from "./conditions";
import styles from "./Fields.module.css";
import { isMasked, percent, type Profile } from "./profile";

function TopValue({
  field,
  top: { value, count },
  masked,
}: {
  field: Profile;
  top: Profile["top"][number];
  masked: boolean;
}) {
  const { draft, run } = useMessages();
  const { only, without, dropsAbsent } = offersFor(field, value);
  const add = (condition: Condition) => {
    const others = draft.conditions.filter((each) => spell(each) !== spell(condition));
    run({ conditions: [...others, condition] });
  };
  const label = labelOf(value);
  const amount = `${field.error > 0 ? "≥ " : ""}${formatCount(count)}`;
  const content = (
    <>
      <ValueText value={value} />
      <span className={styles.amount}>{amount}</span>
      <span
        aria-hidden
        className={styles.bar}
        style={{ width: `${(100 * count) / field.records}%` }}
      />
    </>
  );
  const exclusion = `Exclude ${label}${dropsAbsent ? ", and the records with no value there" : ""}`;
  return (
    <li className={styles.top}>
      {only && !masked ? (
        <button type="button" className={styles.value} onClick={() => add(only)}>
          <span className="for-screen-readers">Only</span>
          {content}
        </button>
      ) : (
        <span className={styles.value}>{content}</span>
      )}
      {without && !masked && (
        <Button
          small
          variant="quiet"
          icon={CircleMinus}
          aria-label={exclusion}
          title={exclusion}
          className={styles.tool}
          onClick={() => add(without)}
        />
      )}
    </li>
  );
}

function spreadOf({ types, distinct, error, top }: Profile): string {
  const kinds = Object.keys(types).join(", ");
  if (error > 0) {
    return top.length > 0
      ? `${kinds} · estimate: each count may be up to ${formatCount(error)} too low`
      : `${kinds} · estimate: no value is in more than ${counted(error, "record")}`;
  }
  return distinct ? `${kinds} · ${counted(distinct, "value")}` : kinds;
}

interface FieldEntryProps {
  field: Profile;
  open: boolean;
  onToggle: () => void;
}

/** A field's path and how often it is there, and while it is open its commonest values. */
export function FieldEntry({ field, open, onToggle }: FieldEntryProps) {
  const { topic, setGrouping, setView } = useMessages();
  const path = visible(field.path);
  const masked = isMasked(field, topic.masks);
  const summarise = () => {
    setGrouping({ by: [field.path], stats: [] });
    setView("summary");
  };
  return (
    <li aria-label={path}>
      <button type="button" aria-expanded={open} className={styles.name} onClick={onToggle}>
        <ChevronRight />
        <span className="mono truncate grow" title={path}>
          {path}
        </span>
        {masked && (
          <Badge tone="warning" icon={EyeOff}>
            Masked
          </Badge>
        )}
        <span className={styles.amount} title={`In ${counted(field.count, "record")}`}>
          {percent(field.count, field.records)}
        </span>
      </button>
      {open && (
        <div className={styles.details}>
          <div className={styles.spread}>
            <p className={classes("grow", field.error > 0 && styles.estimate)}>{spreadOf(field)}</p>
            {!masked && (
              <Button
                small
                variant="quiet"
                icon={ChartColumn}
                aria-label={`Summarise by ${path}`}
                title="Summarise by this field"
                className={styles.tool}
                onClick={summarise}
              />
            )}
          </div>
          <ul>
            {field.top.map((top, at) => (
              <TopValue key={at} field={field} top={top} masked={masked} />
            ))}
          </ul>
        </div>
      )}
    </li>
  );
}
