import { useId } from "react";
import styles from "./Actions.module.css";

export interface Choice {
  label: string;
  hint?: string;
  disabled?: boolean;
}

interface ChoicesProps<T> {
  legend: string;
  choices: readonly T[];
  chosen: T;
  onChange: (choice: T) => void;
}

export function Choices<T extends Choice>({ legend, choices, chosen, onChange }: ChoicesProps<T>) {
  const name = useId();
  return (
    <fieldset className={styles.choices}>
      <legend>{legend}</legend>
      {choices.map((choice) => (
        <label key={choice.label}>
          <input
            type="radio"
            name={name}
            checked={choice.label === chosen.label}
            disabled={choice.disabled}
            onChange={() => onChange(choice)}
          />
          <span>
            {choice.label} <small>{choice.hint}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
