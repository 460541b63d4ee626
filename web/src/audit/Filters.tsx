import { type ComponentProps, type FormEvent, useState } from "react";
import { refusalOf } from "../api/problem";
import { Button, Field, Input, Select } from "../ui/controls";
import { Bar } from "../ui/listing";
import styles from "./AuditPage.module.css";
import { actionNames, type Entry } from "./summary";

/** As typed. An empty one lets everything through. */
export type Filter = Record<"user" | "action" | "cluster" | "topic" | "from" | "to", string> & {
  outcome: Entry["outcome"] | "";
};

export const noFilter: Filter = {
  user: "",
  action: "",
  outcome: "",
  cluster: "",
  topic: "",
  from: "",
  to: "",
};

const outcomes = [
  ["", "Any"],
  ["started", "Started"],
  ["done", "Done"],
  ["refused", "Refused"],
  ["failed", "Failed"],
] as const;

export function Filters({ error, onApply }: { error: unknown; onApply: (filter: Filter) => void }) {
  const [typed, setTyped] = useState(noFilter);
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
        <Field label="Action">
          <Select
            value={typed.action}
            options={[["", "Any"], ...actionNames]}
            onChange={(action) => apply({ ...typed, action })}
          />
        </Field>
        <Field label="Outcome">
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
