import { ListFilter, Plus, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { Button, FieldError, IconButton, Input, Select } from "../../ui/controls";
import { compares, type Condition, type Operator, operators } from "../condition";
import { useMessages } from "../context";
import styles from "./Conditions.module.css";
import { Control } from "./Control";
import { Count, Panel, usePanel } from "./Panel";
import { marksOf, type Refusal, refusalId } from "./refusals";
import { Suggest } from "./Suggest";
import { selectorsIn } from "./suggestions";

const mostConditions = 64;
const blank: Condition = { scope: "value", selector: "", operator: "=", operand: "" };
const scopes = [
  ["value", "Value"],
  ["key", "Key"],
  ["header", "Header"],
] as const;
const wording: Record<Operator, string> = {
  "=": "equals",
  "!=": "does not equal",
  contains: "contains",
  matches: "matches regex",
  ">": "is greater than",
  ">=": "is at least",
  "<": "is less than",
  "<=": "is at most",
  exists: "exists",
  missing: "does not exist",
};
const worded = operators.map((operator) => [operator, wording[operator]] as const);

interface RowProps {
  number: number;
  condition: Condition;
  refusal: Refusal | undefined;
  onChange: (condition: Condition) => void;
  onRemove: () => void;
}

function ConditionRow({ number, condition, refusal, onChange, onRemove }: RowProps) {
  const { reader } = useMessages();
  const { scope, selector, operator, operand } = condition;
  const change = (part: Partial<Condition>) => onChange({ ...condition, ...part });
  const isHeader = scope === "header";
  const lacksName = isHeader && selector === "";
  const lacksOperand = !lacksName && compares(operator) && operand === "";

  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (refusal && !row.current?.contains(document.activeElement))
      row.current?.querySelector<HTMLElement>("[aria-invalid]")?.focus();
  }, [refusal]);

  return (
    <div ref={row} role="group" aria-label={`Condition ${number}`} className={styles.row}>
      <span aria-hidden className={styles.number}>
        {number}
      </span>
      <Select
        aria-label="Scope"
        value={scope}
        options={scopes}
        onChange={(to) =>
          change({ scope: to, selector: (to === "header") === isHeader ? selector : "" })
        }
      />
      <Suggest
        aria-label={isHeader ? "Header name" : "Path"}
        className="mono"
        placeholder={isHeader ? "Header name" : "$.field (optional)"}
        value={selector}
        onChange={(to) => change({ selector: to })}
        suggestions={() => selectorsIn(reader.store.get().rows, scope)}
        {...marksOf(Boolean(refusal) && !lacksOperand)}
      />
      <Select
        aria-label="Operator"
        value={operator}
        options={worded}
        onChange={(to) => change({ operator: to })}
      />
      <Input
        aria-label="Compare with"
        className="mono"
        disabled={!compares(operator)}
        placeholder={compares(operator) ? "Compare with" : ""}
        value={compares(operator) ? operand : ""}
        onChange={(event) => change({ operand: event.target.value })}
        {...marksOf(Boolean(refusal) && !lacksName && compares(operator))}
      />
      <IconButton label={`Remove condition ${number}`} icon={X} onClick={onRemove} />
      <FieldError id={refusalId}>{refusal?.text}</FieldError>
    </div>
  );
}

function Builder({ refusal }: { refusal: Refusal | undefined }) {
  const {
    draft: { conditions },
    edit,
  } = useMessages();
  const rows = useRef<HTMLDivElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);
  const set = (to: Condition[]) => flushSync(() => edit({ conditions: to }));
  const add = () => {
    set([...conditions, blank]);
    rows.current?.lastElementChild?.querySelector("input")?.focus();
  };
  const keep = (kept: Condition[]) => {
    set(kept);
    addButton.current?.focus();
  };
  const isPlaced = refusal?.row !== undefined && refusal.row < conditions.length;
  return (
    <>
      <p className="soft">
        {conditions.length > 0
          ? "A record must pass every condition, and the filter box."
          : "No conditions yet. Add one to test a field, the key or a header."}
      </p>
      {conditions.length > 0 && (
        <div ref={rows} className={styles.rows}>
          {conditions.map((condition, index) => (
            <ConditionRow
              key={index}
              number={index + 1}
              condition={condition}
              refusal={refusal?.row === index ? refusal : undefined}
              onChange={(to) =>
                edit({ conditions: conditions.map((each, at) => (at === index ? to : each)) })
              }
              onRemove={() => keep(conditions.filter((_, at) => at !== index))}
            />
          ))}
        </div>
      )}
      {!isPlaced && <FieldError id={refusalId}>{refusal?.text}</FieldError>}
      <div className="row">
        <Button
          ref={addButton}
          small
          icon={Plus}
          disabled={conditions.length >= mostConditions}
          onClick={add}
        >
          Add condition
        </Button>
        {conditions.length > 1 && (
          <Button small variant="quiet" onClick={() => keep([])}>
            Remove all
          </Button>
        )}
        {conditions.length >= mostConditions && (
          <span className="soft">A read takes at most {mostConditions}.</span>
        )}
      </div>
    </>
  );
}

export function Conditions() {
  const { conditions } = useMessages().draft;
  const panel = usePanel("conditions");
  const trigger = (
    <Button icon={ListFilter} data-invalid={panel.invalid}>
      Conditions <Count of={conditions.length} />
    </Button>
  );
  const hint = (
    <>
      Text is compared in any case. Outer quotes are dropped: <code>" a"</code> keeps its space, and{" "}
      <code>""</code> is empty text.
    </>
  );
  return (
    <Control place="conditions" quiet={panel.open} atEnd>
      <Panel
        state={panel}
        label="Conditions"
        trigger={trigger}
        align="end"
        hint={hint}
        className={styles.panel}
      >
        <Builder refusal={panel.refusal} />
      </Panel>
    </Control>
  );
}
