import { type ComponentProps, type FormEvent, useState } from "react";
import { refusalOf } from "../api/problem";
import { useTyped } from "../lib/typed";
import { Button, Field, Input, Select } from "../ui/controls";
import { Bar } from "../ui/listing";
import styles from "./AuditPage.module.css";
import { type Filter, noFilter, queryOf } from "./filter";
import { actionNames } from "./summary";

const outcomes = [
  ["", "Any"],
  ["started", "Started"],
  ["done", "Done"],
  ["refused", "Refused"],
  ["failed", "Failed"],
] as const;

/** Filtering by one of these actions also finds related ones, such as exports under `read`. */
const families = { read: "Read, in any way", produce: "Write, in any way" };
const actions = new Map([["", "Any"], ...actionNames, ...Object.entries(families)]);

interface FiltersProps {
  applied: Filter;
  error: unknown;
  onApply: (filter: Filter) => void;
}

export function Filters({ applied, error, onApply }: FiltersProps) {
  const [typed, setTyped] = useTyped("audit filter", applied);
  // Back and Forward change what is applied.
  const [followed, setFollowed] = useState(queryOf(applied));
  if (followed !== queryOf(applied)) {
    setFollowed(queryOf(applied));
    setTyped(applied);
  }
  const apply = (filter: Filter) => {
    setTyped(filter);
    onApply(filter);
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    apply(typed);
  };
  const field = (label: string, member: keyof Filter, rest?: ComponentProps<"input">) => (
    <Field label={label} error={refusalOf(error, member)}>
      <Input
        value={typed[member]}
        onChange={(event) => setTyped({ ...typed, [member]: event.target.value })}
        {...rest}
      />
    </Field>
  );
  return (
    <Bar>
      <form role="search" className={styles.filters} onSubmit={submit}>
        {field("User", "user")}
        <Field label="Action" error={refusalOf(error, "action")}>
          <Select
            value={typed.action}
            options={
              actions.has(typed.action) ? [...actions] : [...actions, [typed.action, typed.action]]
            }
            onChange={(action) => apply({ ...typed, action })}
          />
        </Field>
        <Field label="Outcome" error={refusalOf(error, "outcome")}>
          <Select<Filter["outcome"]>
            value={typed.outcome}
            options={outcomes}
            onChange={(outcome) => apply({ ...typed, outcome })}
          />
        </Field>
        {field("Cluster", "cluster")}
        {field("Topic", "topic")}
        {field("From", "from", { placeholder: "Such as -24h" })}
        {field("To", "to", { placeholder: "YYYY-MM-DD hh:mm" })}
        <Button type="submit" variant="primary">
          Apply
        </Button>
        <Button onClick={() => apply(noFilter)}>Clear</Button>
      </form>
    </Bar>
  );
}
