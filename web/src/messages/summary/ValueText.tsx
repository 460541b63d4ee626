import { classes } from "../../lib/classes";
import styles from "./ValueText.module.css";
import { labelOf, type Value } from "./values";

/** A value on one line, coloured by its type. */
export function ValueText({ value, label = labelOf(value) }: { value: Value; label?: string }) {
  return (
    <span className={classes("mono truncate", styles[value.type])} title={label}>
      {label}
    </span>
  );
}
