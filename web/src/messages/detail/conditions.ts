import { type Json, spellPath, type Step, valueAt } from "../../lib/json";
import { toast } from "../../ui/feedback";
import { type Condition, operandFor, type Scope, spell } from "../condition";
import { useMessages } from "../context";
import { clipped } from "../../lib/visible";

/** Longer text is found by its start. */
export const longestOperand = 300;

/** The condition that finds `text`, or the lack of any. */
export function conditionOnText(scope: Scope, selector: string, text: string | null): Condition {
  if (text === null) return { scope, selector, operator: "missing", operand: "" };
  const isLong = text.length > longestOperand;
  const operand = isLong ? text.slice(0, longestOperand).replace(/\p{Surrogate}$/u, "") : text;
  return {
    scope,
    selector,
    operator: isLong ? "contains" : "=",
    operand: operandFor(operand.toWellFormed()),
  };
}

/** The condition that finds a field. A scalar is looked for in every element of an array, as its index seldom matters. */
export function conditionOnField(scope: Scope, steps: readonly Step[], value: Json): Condition {
  if (!("text" in value))
    return { scope, selector: spellPath(steps), operator: "exists", operand: "" };
  if (value.type === "null") return conditionOnText(scope, spellPath(steps), null);
  return conditionOnText(
    scope,
    spellPath(steps.map((step) => (typeof step === "number" ? null : step))),
    value.text,
  );
}

/** The way to `value` in `plain`, which is the same document without the wrappers of its Avro unions. */
export function unwrapped(steps: readonly Step[], value: Json, plain: Json): Step[] | undefined {
  const [step, ...rest] = steps;
  if (step === undefined) {
    const isSame =
      "text" in value ? "text" in plain && plain.text === value.text : !("text" in plain);
    return isSame ? [] : undefined;
  }
  const [child] = valueAt(plain, [step]);
  const below = child && unwrapped(rest, value, child);
  return below ? [step, ...below] : unwrapped(rest, value, plain);
}

/** Adds a condition to the toolbar, and says so. */
export function useAddCondition(): (condition: Condition) => void {
  const { draft, edit } = useMessages();
  return (condition) => {
    const spelt = spell(condition);
    const isNew = draft.conditions.every((each) => spell(each) !== spelt);
    if (isNew) edit({ conditions: [...draft.conditions, condition] });
    toast(
      isNew
        ? `Added ${clipped(spelt, 80)}. Run to apply it.`
        : `${clipped(spelt, 80)} is already a condition.`,
    );
  };
}
