import { Code } from "lucide-react";
import type { Ref } from "react";
import { formatCount } from "../../lib/format";
import { CodeEditor } from "../../ui/CodeEditor";
import { Button, FieldError } from "../../ui/controls";
import { useMessages } from "../context";
import { submitKeys } from "./keys";
import { Panel, type usePanel } from "./Panel";
import { refusalId } from "./refusals";
import styles from "./Script.module.css";

const longestScript = 8000;

const names = [
  ["key, value", "Parsed when a JSON object or array, otherwise the text, or null"],
  ["keyText, valueText", "The decoded text or null, with every digit of integers past 2^53"],
  ["headers", 'An object of texts, as in headers["trace-id"]'],
  ["offset, partition", "The record's position"],
  ["timestamp", "Epoch milliseconds"],
  ["keySize, valueSize", "Stored bytes, or -1 for a null"],
];

/** The button that replaces the filter box in Script mode, and the editor that it opens. */
export function Script({
  panel,
  ref,
}: {
  panel: ReturnType<typeof usePanel>;
  ref: Ref<HTMLButtonElement>;
}) {
  const {
    draft: { script },
    edit,
  } = useMessages();
  const length = [...script].length;
  const isOver = length > longestScript;
  const gist = script.trim().slice(0, 300) || "None yet. Open the editor…";
  const trigger = (
    <Button
      ref={ref}
      variant="quiet"
      icon={Code}
      aria-label="Script"
      aria-description={gist}
      data-gist={gist}
      className={styles.trigger}
    >
      Script
    </Button>
  );
  return (
    <Panel
      state={panel}
      label="Script editor"
      trigger={trigger}
      hint={`${submitKeys} applies it.`}
      className={styles.panel}
    >
      <CodeEditor
        language="javascript"
        label="Script"
        height={170}
        autoFocus
        placeholder="return value?.items?.length > 1 && !value.paid"
        value={script}
        onChange={(to) => edit({ script: to })}
        onSubmit={panel.apply}
        invalid={panel.invalid || isOver}
        aria-describedby={panel.marks["aria-describedby"]}
      />
      <div className={styles.under}>
        {panel.refusal ? (
          <FieldError id={refusalId}>{panel.refusal.text}</FieldError>
        ) : (
          <p>Write a function body. A record matches when it returns something truthy.</p>
        )}
        <span className={styles.length} data-over={isOver}>
          {formatCount(length)} of {formatCount(longestScript)} characters
        </span>
      </div>
      <table aria-label="What a script is given" className={styles.names}>
        <thead>
          <tr>
            <th>Name</th>
            <th>Holds</th>
          </tr>
        </thead>
        <tbody>
          {names.map(([name, holds]) => (
            <tr key={name}>
              <th scope="row">
                <code>{name}</code>
              </th>
              <td>{holds}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className={styles.engine}>
        The engine takes ES2023: arrow functions, classes, template literals, spread,{" "}
        <code>?.</code>, <code>??</code> and BigInt. It has no <code>console</code>, timers, files
        or network. A script that throws stops the read, so guard what may be absent:{" "}
        <code>value?.items</code>.
      </p>
    </Panel>
  );
}
