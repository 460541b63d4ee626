import { ChevronDown, LoaderCircle, type LucideIcon } from "lucide-react";
import { Slot } from "radix-ui";
import { type ComponentProps, type ReactNode, useId } from "react";
import { classes } from "../lib/classes";
import styles from "./controls.module.css";
import { Tooltip } from "./overlays";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
  /** The button's action is under way. The button keeps the focus, which `disabled` would drop. */
  busy?: boolean;
  /** Styles its one child, such as a link, as a button. */
  asChild?: boolean;
}

export function Button({
  variant,
  small,
  icon: Icon,
  busy,
  asChild,
  className,
  children,
  ...rest
}: ButtonProps) {
  const look = classes(styles.button, variant && styles[variant], small && styles.small, className);
  if (asChild)
    return (
      <Slot.Root className={look} {...rest}>
        {children}
      </Slot.Root>
    );
  return (
    <button type="button" className={look} aria-busy={busy || undefined} {...rest}>
      {busy ? <LoaderCircle className="spinning" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button with only an icon. `label` is its accessible name and its tooltip. */
export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { label: string; icon: LucideIcon }) {
  return (
    <Tooltip text={label}>
      <Button
        variant="quiet"
        aria-label={label}
        className={classes(styles.square, className)}
        {...rest}
      />
    </Tooltip>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return (
    <input
      className={classes(styles.input, className)}
      autoComplete="off"
      spellCheck={false}
      {...rest}
    />
  );
}

interface SelectProps<T extends string> extends Omit<ComponentProps<"select">, "onChange"> {
  value: T;
  /** Each value, and its label. */
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
}

export function Select<T extends string>({
  options,
  onChange,
  className,
  ...rest
}: SelectProps<T>) {
  return (
    <span className={classes(styles.select, className)}>
      <select
        className={styles.input}
        onChange={(event) => onChange(event.target.value as T)}
        {...rest}
      >
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange: (checked: boolean) => void;
}

export function Checkbox({ children, onChange, className, ...rest }: CheckboxProps) {
  return (
    <label className={classes(styles.check, className)}>
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  );
}

/** A refusal, for beside the control that caused it. */
export function FieldError({ id, children }: { id?: string; children: ReactNode }) {
  return children ? (
    <p id={id} role="alert" className={styles.error}>
      {children}
    </p>
  ) : null;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One control, which is given the id and the descriptions. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = `${id}-note`;
  return (
    <div className={classes(styles.field, className)}>
      <label htmlFor={id}>{label}</label>
      <Slot.Root
        id={id}
        aria-invalid={error ? true : undefined}
        aria-describedby={error || hint ? note : undefined}
      >
        {children}
      </Slot.Root>
      <FieldError id={note}>{error}</FieldError>
      {!error && hint && (
        <p id={note} className={styles.hint}>
          {hint}
        </p>
      )}
    </div>
  );
}
