import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { ApiError, refusalOf } from "../api/problem";
import { Button, Checkbox, FieldError, IconButton, Input } from "../ui/controls";
import type { HeaderForm } from "./form";
import styles from "./ProduceDialog.module.css";

interface HeadersEditorProps {
  headers: HeaderForm[];
  refusal: unknown;
  onChange: (headers: HeaderForm[]) => void;
}

export function HeadersEditor({ headers, refusal, onChange }: HeadersEditorProps) {
  const adder = useRef<HTMLButtonElement>(null);
  const [added, setAdded] = useState<number>();
  const add = () => {
    const id = (headers.at(-1)?.id ?? 0) + 1;
    setAdded(id);
    onChange([...headers, { id, name: "", value: "", isNull: false }]);
  };
  const remove = (index: number) => {
    adder.current?.focus();
    onChange(headers.toSpliced(index, 1));
  };
  return (
    <div role="group" aria-label="Headers" className={styles.part}>
      <div className="row">
        <h3 className={styles.title}>Headers</h3>
        <Button ref={adder} small icon={Plus} onClick={add}>
          Add header
        </Button>
      </div>
      {headers.map((header, index) => {
        const label = `Header ${index + 1}`;
        const change = (members: Partial<HeaderForm>) =>
          onChange(headers.with(index, { ...header, ...members }));
        const error = refusalOf(refusal, `headers[${index}]`);
        const ofName = refusalOf(refusal, `headers[${index}].name`);
        return (
          <div key={header.id} role="group" aria-label={label} className={styles.part}>
            <div className="row">
              <Input
                aria-label="Name"
                placeholder="Name"
                className={styles.name}
                autoFocus={header.id === added}
                aria-invalid={Boolean(ofName)}
                value={header.name}
                onChange={(event) => change({ name: event.target.value })}
              />
              <Input
                aria-label="Text"
                placeholder={header.isNull ? "<null>" : "Text, which may have variables"}
                className="grow mono"
                aria-invalid={Boolean(error && !ofName)}
                value={header.isNull ? "" : header.value}
                onChange={(event) => change({ value: event.target.value, isNull: false })}
              />
              <Checkbox checked={header.isNull} onChange={(isNull) => change({ isNull })}>
                Null
              </Checkbox>
              <IconButton small icon={X} label="Remove" onClick={() => remove(index)} />
            </div>
            <FieldError>{error}</FieldError>
          </div>
        );
      })}
      <FieldError>
        {refusal instanceof ApiError && refusal.member === "headers" && refusal.message}
      </FieldError>
    </div>
  );
}
