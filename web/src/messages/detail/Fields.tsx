import { Columns3, Copy, ListFilterPlus, Route } from "lucide-react";
import { type Json, parseJson, spellPath, textOf } from "../../lib/json";
import { IconButton } from "../../ui/controls";
import { toast } from "../../ui/feedback";
import { copy } from "../../ui/transfer";
import { useMessages } from "../context";
import { conditionOnField, unwrapped, useAddCondition } from "./conditions";
import { JsonTree } from "./JsonTree";
import { type Line, pointerTo } from "./outline";
import type { Selection, Side } from "./record";
import { clipped } from "../../lib/visible";

interface FieldsProps {
  side: Side;
  selection: Selection;
  /** What `root` was parsed from. */
  text: string;
  root: Json;
  rules: ReadonlyMap<string, string>;
}

/** A document's tree, with all that can be done to a field. */
export function Fields({ side, selection, text, root, rules }: FieldsProps) {
  const { columns, setColumns } = useMessages();
  const add = useAddCondition();
  const isFindable = ({ steps }: Line) =>
    selection.marks !== undefined && !rules.has(pointerTo(steps));

  const addCondition = (line: Line) => {
    const { steps, value } = line;
    if (!isFindable(line)) return;
    const mayBeAvro = ["registry", "avro"].includes(selection.record?.[`${side}Serde`] ?? "");
    if (!selection.wrapsUnions || !mayBeAvro) return add(conditionOnField(side, steps, value));
    const addUnwrapped = (plainText: string | null) => {
      const plain = parseJson(plainText ?? "");
      const plainSteps = plain && unwrapped(steps, value, plain);
      if (plainSteps) add(conditionOnField(side, plainSteps, value));
      else toast("Filters do not see a union's wrapper. Choose the value inside it.");
    };
    selection.load({ avroUnions: "plain" }).then(
      (whole) => addUnwrapped(whole[side]),
      () => toast("No condition was added, as the record could not be loaded."),
    );
  };

  const addColumn = (path: string) => {
    if (!columns.includes(path)) setColumns([...columns, path]);
    toast(`${clipped(path, 80)} is now a column.`);
  };

  const tools = (line: Line) => {
    const path = spellPath(line.steps);
    return (
      <>
        {isFindable(line) && (
          <IconButton
            small
            icon={ListFilterPlus}
            label="Add as a condition"
            onClick={() => addCondition(line)}
          />
        )}
        {side === "value" && (
          <IconButton
            small
            icon={Columns3}
            label="Add as a column"
            onClick={() => addColumn(path)}
          />
        )}
        <IconButton small icon={Route} label="Copy path" onClick={() => copy(path, "the path")} />
        <IconButton
          small
          icon={Copy}
          label="Copy field"
          onClick={() => copy(textOf(line.value, text), "the field")}
        />
      </>
    );
  };

  return (
    <JsonTree
      label={`Fields of the ${side}`}
      root={root}
      rules={rules}
      onPick={addCondition}
      tools={tools}
    />
  );
}
