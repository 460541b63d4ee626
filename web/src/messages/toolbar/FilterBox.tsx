import { Search, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Checkbox, FieldError, IconButton, Input, Select } from "../../ui/controls";
import { Tooltip } from "../../ui/overlays";
import { useMessages } from "../context";
import { type Mode, searchesText } from "../draft";
import { usePatternTrouble } from "../narrow/trouble";
import { Joined } from "./Control";
import styles from "./FilterBox.module.css";
import { isSlash, useShortcut } from "./keys";
import { usePanel } from "./Panel";
import { refusalId } from "./refusals";
import { Script } from "./Script";

const modes = [
  ["contains", "Contains"],
  ["regex", "Regex"],
  ["jsonpath", "JSONPath"],
  ["script", "Script"],
] as const;

function placeholderOf(mode: Mode, anywhere: boolean): string {
  if (mode === "jsonpath") return "$[?(@.status == 'FAILED')]";
  const subject = anywhere ? "Key, value or header" : "Value";
  return mode === "regex"
    ? `${subject} matches… Start with (?-i) to match case`
    : `${subject} contains…`;
}

function Trouble() {
  const trouble = usePatternTrouble();
  if (!trouble) return null;
  return (
    <Tooltip text={trouble}>
      <span role="status" tabIndex={0} aria-label="Pattern warning" className={styles.trouble}>
        <span aria-hidden>!</span>
        <span className="for-screen-readers">{trouble}</span>
      </span>
    </Tooltip>
  );
}

/** What the browser cannot do in this mode, and what the mode takes. */
export function FilterNote() {
  const { mode } = useMessages().draft;
  if (searchesText(mode)) return null;
  return (
    <p role="note" className={styles.note}>
      The table narrows when you press Run.
      {mode === "jsonpath" ? (
        <>
          {" Operators: "}
          <code>{"== != < <= > >= in nin contains subsetof anyof noneof size empty"}</code>
          {". Functions: "}
          <code>length() min() max() avg() sum() stddev() keys() first() last()</code>
        </>
      ) : (
        " Scripts run on the server, in a sandbox."
      )}
    </p>
  );
}

export function FilterBox() {
  const {
    draft: { mode, text, anywhere, word },
    edit,
  } = useMessages();
  const panel = usePanel("filter");
  const box = useRef<HTMLInputElement>(null);
  const scriptButton = useRef<HTMLButtonElement>(null);
  useEffect(() => box.current?.focus(), []);
  useShortcut(isSlash, () => {
    (box.current ?? scriptButton.current)?.focus();
    box.current?.select();
  });
  const isScript = mode === "script";
  // A refusal in another mode must not leave the editor to open later.
  if (panel.open && !isScript) panel.setOpen(false);

  const clear = () => {
    edit({ text: "" });
    box.current?.focus();
  };
  return (
    <div className={styles.filter} data-testid="control-filter">
      <Joined invalid={panel.invalid} className={styles.box}>
        <Select
          aria-label="Filter mode"
          className={styles.mode}
          value={mode}
          options={modes}
          onChange={(to) => edit({ mode: to })}
        />
        {isScript ? (
          <Script panel={panel} ref={scriptButton} />
        ) : (
          <>
            <Search className={styles.icon} />
            <Input
              ref={box}
              aria-label="Filter"
              aria-keyshortcuts="/"
              placeholder={placeholderOf(mode, anywhere)}
              value={text}
              onChange={(event) => edit({ text: event.target.value })}
              {...panel.marks}
            />
            <span className={styles.tools}>
              <Trouble />
              {text === "" ? (
                <kbd aria-hidden className={styles.slash}>
                  /
                </kbd>
              ) : (
                <IconButton label="Empty the box" icon={X} onClick={clear} />
              )}
              {mode === "contains" && (
                <Checkbox
                  className={styles.option}
                  checked={word}
                  onChange={(to) => edit({ word: to })}
                >
                  Whole word
                </Checkbox>
              )}
              {searchesText(mode) && (
                <Checkbox
                  className={styles.option}
                  checked={anywhere}
                  onChange={(to) => edit({ anywhere: to })}
                >
                  Also keys and headers
                </Checkbox>
              )}
            </span>
          </>
        )}
      </Joined>
      {!panel.open && <FieldError id={refusalId}>{panel.refusal?.text}</FieldError>}
    </div>
  );
}
