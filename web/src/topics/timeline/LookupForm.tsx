import { type FormEvent, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { Button, Checkbox, Input, Select } from "../../ui/controls";
import { type Lookup, lookupFragment } from "./lookup";
import styles from "./Timeline.module.css";

const periods: [string, string][] = [
  ["", "Any time"],
  ["-15m", "Last 15 minutes"],
  ["-1h", "Last hour"],
  ["-24h", "Last 24 hours"],
  ["-7d", "Last 7 days"],
];

const blank: Lookup = { text: "", word: false, from: "" };

/** Puts a lookup in the address, which runs it. `lookup` is the one that is there now. */
export function LookupForm({ lookup = blank }: { lookup?: Lookup }) {
  const { pathname, hash } = useLocation();
  const navigate = useNavigate();
  const [typed, setTyped] = useState({ ...lookup, hash });
  if (typed.hash !== hash) setTyped({ ...lookup, hash });

  const submit = (event: FormEvent) => {
    event.preventDefault();
    const fragment = lookupFragment({ ...typed, text: typed.text.trim() });
    void navigate(pathname + fragment, { replace: fragment === hash });
  };
  const isOffered = periods.some(([from]) => from === lookup.from);
  return (
    <form role="search" aria-label="Records" className={styles.form} onSubmit={submit}>
      <Input
        required
        pattern=".*\S.*"
        aria-label="Find an id in every topic"
        placeholder="Find an id in every topic"
        value={typed.text}
        onChange={(event) => setTyped({ ...typed, text: event.target.value })}
      />
      <Checkbox
        className={styles.word}
        checked={typed.word}
        onChange={(word) => setTyped({ ...typed, word })}
      >
        Whole word
      </Checkbox>
      <Select
        aria-label="Period"
        value={typed.from}
        options={isOffered ? periods : [...periods, [lookup.from, `From ${lookup.from}`]]}
        onChange={(from) => setTyped({ ...typed, from })}
      />
      <Button type="submit">Find</Button>
    </form>
  );
}
