import { Columns3 } from "lucide-react";
import { type FormEvent, useState } from "react";
import { fieldPaths, parsePath, spellPath } from "../../lib/json";
import { Button, Checkbox, Field, Input } from "../../ui/controls";
import { Popover } from "../../ui/overlays";
import { useMessages } from "../context";
import { isSamePath } from "./fields";
import styles from "./Results.module.css";

const sampleSize = 500;

function Chooser() {
  const { columns, setColumns, reader } = useMessages();
  // The list holds still while it is open, whatever arrives or is unticked.
  const [listed, setListed] = useState(() => {
    const found = fieldPaths(
      reader.store
        .get()
        .rows.slice(-sampleSize)
        .map(({ value }) => value),
    );
    return [
      ...new Set(columns),
      ...found.filter((path) => !columns.some((column) => isSamePath(column, path))),
    ];
  });
  const [typed, setTyped] = useState("");
  const [error, setError] = useState<string>();

  const add = (event: FormEvent) => {
    event.preventDefault();
    const steps = parsePath(typed);
    if (!steps) return setError("Enter names and indexes, such as $.items[0].sku.");
    const path = listed.find((each) => isSamePath(each, typed)) ?? spellPath(steps);
    if (!listed.includes(path)) setListed([path, ...listed]);
    if (!columns.includes(path)) setColumns([...columns, path]);
    setTyped("");
  };
  const offered = listed.filter((path) => path.toLowerCase().includes(typed.trim().toLowerCase()));
  return (
    <form className="stack" onSubmit={add}>
      <Field
        label="Field of the value"
        hint="Tick a field, or type a path and press Enter."
        error={error}
      >
        <Input
          className="mono"
          placeholder="$.customer.city"
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setError(undefined);
          }}
        />
      </Field>
      {offered.length > 0 && (
        <div role="group" aria-label="Fields" className={styles.fields}>
          {offered.map((path) => (
            <Checkbox
              key={path}
              checked={columns.includes(path)}
              onChange={(wanted) =>
                setColumns(wanted ? [...columns, path] : columns.filter((each) => each !== path))
              }
            >
              <code className="truncate">{path}</code>
            </Checkbox>
          ))}
        </div>
      )}
    </form>
  );
}

export function Columns() {
  return (
    <Popover
      label="Columns"
      align="end"
      className={styles.chooser}
      trigger={
        <Button small variant="quiet" icon={Columns3}>
          Columns
        </Button>
      }
    >
      <Chooser />
    </Popover>
  );
}
