import { Popover } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, useId, useState } from "react";
import { classes } from "../../lib/classes";
import { Input } from "../../ui/controls";
import styles from "./Suggest.module.css";

interface SuggestProps extends Omit<ComponentProps<"input">, "onChange"> {
  value: string;
  onChange: (value: string) => void;
  /** Asked each time that the list opens. */
  suggestions: () => string[];
}

const mostShown = 100;
const prevent = (event: { preventDefault: () => void }) => event.preventDefault();
const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

/** A text box with a list of suggestions, which takes any other text too. */
export function Suggest({ value, onChange, suggestions, ...rest }: SuggestProps) {
  const id = useId();
  const [offered, setOffered] = useState<string[]>();
  const [active, setActive] = useState<string>();
  const typed = value.toLowerCase();
  const shown = (offered ?? [])
    .filter((each) => each !== value && each.toLowerCase().includes(typed))
    .slice(0, mostShown);
  const at = active === undefined ? -1 : shown.indexOf(active);

  const open = () => setOffered(offered ?? suggestions());
  const close = () => {
    setOffered(undefined);
    setActive(undefined);
  };
  const pick = (text: string) => {
    onChange(text);
    close();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      open();
      setActive(
        event.key === "ArrowDown" ? shown[(at + 1) % shown.length] : shown.at(Math.max(at, 0) - 1),
      );
    } else if (event.key === "Enter" && active !== undefined) {
      event.preventDefault();
      pick(active);
    } else if (event.key === "Enter") {
      close();
    }
  };

  return (
    <Popover.Root open={shown.length > 0}>
      <Popover.Anchor asChild>
        <Input
          role="combobox"
          aria-autocomplete="list"
          aria-expanded={shown.length > 0}
          aria-controls={shown.length > 0 ? id : undefined}
          aria-activedescendant={at < 0 ? undefined : `${id}-${at}`}
          value={value}
          onChange={(event) => {
            onChange(event.target.value);
            setActive(undefined);
            open();
          }}
          onFocus={() => value === "" && !rest["aria-invalid"] && open()}
          onClick={open}
          onBlur={close}
          onKeyDown={onKeyDown}
          {...rest}
        />
      </Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          id={id}
          role="listbox"
          aria-label="Suggestions"
          align="start"
          sideOffset={4}
          className={styles.list}
          onOpenAutoFocus={prevent}
          onCloseAutoFocus={prevent}
          onMouseDown={prevent}
          onEscapeKeyDown={close}
        >
          {shown.map((text, index) => (
            <div
              key={text}
              id={`${id}-${index}`}
              ref={index === at ? reveal : undefined}
              role="option"
              aria-selected={index === at}
              className={classes(styles.option, "mono truncate")}
              onClick={() => pick(text)}
            >
              {text}
            </div>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
