import { useMutation } from "@tanstack/react-query";
import { Braces, FileJson } from "lucide-react";
import { useId, useRef } from "react";
import { explain, refusalOf } from "../api/problem";
import { queries, schemaQuery } from "../api/queries";
import { serdeLabel } from "../lib/format";
import { indentJson } from "../lib/indent";
import { CodeEditor, type CodeEditorHandle } from "../ui/CodeEditor";
import { Button, Checkbox, FieldError, Select } from "../ui/controls";
import { Menu, MenuItem } from "../ui/overlays";
import type { PartForm, Side, Writing } from "./form";
import styles from "./ProduceDialog.module.css";
import { SubjectPicker } from "./SubjectPicker";

const variables = [
  ["${counter}", "The record's number, from 1"],
  ["${uuid}", "A random UUID, one for each record"],
  ["${timestamp}", "The time in epoch milliseconds"],
  ["${now}", "The time in ISO 8601"],
  ["${random:1:100}", "A whole number in that range"],
  ["$${", "A literal ${"],
] as const;

function Variables({ onInsert }: { onInsert: (text: string) => void }) {
  // The chosen variable is inserted once the menu has closed, so that the editor keeps the focus.
  const chosen = useRef<string>(undefined);
  const onClosed = (event: Event) => {
    if (chosen.current === undefined) return;
    event.preventDefault();
    onInsert(chosen.current);
    chosen.current = undefined;
  };
  return (
    <Menu
      trigger={
        <Button small variant="quiet" icon={Braces}>
          Variables
        </Button>
      }
      onCloseAutoFocus={onClosed}
    >
      {variables.map(([text, meaning]) => (
        <MenuItem key={text} onSelect={() => (chosen.current = text)}>
          <code className={styles.variable}>{text}</code> <span className="soft">{meaning}</span>
        </MenuItem>
      ))}
    </Menu>
  );
}

interface PartEditorProps {
  cluster: string;
  side: Side;
  part: PartForm;
  writing: Writing;
  subjects: string[];
  /** The last refusal, whichever member it is about. */
  refusal: unknown;
  onChange: (change: Partial<PartForm>) => void;
  onSubmit: () => void;
}

export function PartEditor({
  cluster,
  side,
  part,
  writing,
  subjects,
  refusal,
  onChange,
  onSubmit,
}: PartEditorProps) {
  const errorId = useId();
  const editor = useRef<CodeEditorHandle>(null);
  const title = side === "key" ? "Key" : "Value";
  const { serde, subject } = writing;
  const sample = useMutation({
    mutationFn: async () => {
      const text = (await queries.fetchQuery(schemaQuery(cluster, subject))).sample;
      if (text === null) throw new Error("No sample can be made from this schema.");
      return indentJson(text);
    },
    onSuccess: (text) => onChange({ text, isNull: false }),
  });
  const change = (members: Partial<PartForm>) => {
    sample.reset();
    onChange(members);
  };

  const [ofText, ofSerde, ofSubject] = ["", "Serde", "Subject"].map((member) =>
    refusalOf(refusal, side + member),
  );
  const isJson =
    ["registry", "avro", "protobuf", "msgpack"].includes(serde) || /^\s*[[{]/.test(part.text);
  const nullMeans = side === "key" ? "No key is sent. Type to give one." : "A tombstone is sent.";
  return (
    <div role="group" aria-label={title} className={styles.part}>
      <div className="row">
        <h3 className={styles.title}>{title}</h3>
        <Select
          aria-label={`${title} serde`}
          aria-invalid={Boolean(ofSerde)}
          className={styles.serde}
          value={serde}
          options={writing.serdes.map(
            (name) => [name, name ? serdeLabel(name) : "The topic's own"] as const,
          )}
          onChange={(name) => change({ serde: name })}
        />
        {serde === "registry" && (
          <SubjectPicker
            label={`${title} subject`}
            subjects={subjects}
            value={subject}
            invalid={Boolean(ofSubject)}
            onChange={(name) => change({ subject: name })}
          />
        )}
        <span className="grow" />
        {subject && (
          <Button small variant="quiet" icon={FileJson} onClick={() => sample.mutate()}>
            Insert sample
          </Button>
        )}
        <Variables onInsert={(text) => editor.current?.insert(text)} />
        <Checkbox
          aria-label={`Null ${side}`}
          checked={part.isNull}
          onChange={(isNull) => change({ isNull })}
        >
          Null
        </Checkbox>
      </div>
      <CodeEditor
        ref={editor}
        label={title}
        language={isJson ? "json" : "text"}
        height={side === "key" ? 52 : 170}
        autoFocus={side === "value"}
        value={part.isNull ? "" : part.text}
        placeholder={part.isNull ? nullMeans : "Empty"}
        invalid={Boolean(ofText)}
        aria-describedby={ofText && errorId}
        onChange={(text) => change({ text, isNull: false })}
        onSubmit={onSubmit}
      />
      <FieldError id={errorId}>
        {ofText ?? ofSerde ?? ofSubject ?? (sample.error && explain(sample.error))}
      </FieldError>
    </div>
  );
}
