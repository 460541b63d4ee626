import { ChevronDown } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { formatCount } from "../lib/format";
import { Button, Input } from "../ui/controls";
import { Popover } from "../ui/overlays";
import styles from "./ProduceDialog.module.css";

const mostListed = 100;

interface SubjectPickerProps {
  label: string;
  subjects: string[];
  value: string;
  invalid: boolean;
  onChange: (subject: string) => void;
}

function Choices({
  subjects,
  value,
  onChange,
}: Pick<SubjectPickerProps, "subjects" | "value" | "onChange">) {
  const id = useId();
  const [sought, setSought] = useState("");
  const [active, setActive] = useState(0);
  const found = subjects.filter((subject) =>
    subject.toLowerCase().includes(sought.trim().toLowerCase()),
  );
  const listed = found.slice(0, mostListed);

  const onKeyDown = (event: KeyboardEvent) => {
    const to = { ArrowDown: active + 1, ArrowUp: active - 1, Enter: active }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const subject = listed[to];
    if (subject === undefined) return;
    if (event.key === "Enter") return onChange(subject);
    setActive(to);
    document.getElementById(`${id}-${to}`)?.scrollIntoView({ block: "nearest" });
  };

  return (
    <>
      <Input
        role="combobox"
        aria-label="Find a subject"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={listed.length > 0 ? `${id}-${active}` : undefined}
        placeholder="Find a subject"
        value={sought}
        onChange={(event) => {
          setSought(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" aria-label="Subjects" hidden={listed.length === 0}>
        {listed.map((subject, index) => (
          <div
            key={subject}
            id={`${id}-${index}`}
            role="option"
            aria-selected={subject === value}
            data-active={index === active}
            className="truncate"
            title={subject}
            onPointerMove={() => setActive(index)}
            onClick={() => onChange(subject)}
          >
            {subject}
          </div>
        ))}
      </div>
      {found.length === 0 && <p className="soft">No subject matches.</p>}
      {found.length > mostListed && (
        <p className="soft">Type to find among {formatCount(found.length - mostListed)} more.</p>
      )}
    </>
  );
}

export function SubjectPicker({ label, subjects, value, invalid, onChange }: SubjectPickerProps) {
  const [open, setOpen] = useState(false);
  const shown = value || "Choose a subject";
  const trigger = (
    <Button aria-label={`${label}: ${shown}`} data-invalid={invalid} className={styles.subject}>
      <span className="truncate">{shown}</span>
      <ChevronDown />
    </Button>
  );
  const choose = (subject: string) => {
    onChange(subject);
    setOpen(false);
  };
  return (
    // The dialog would otherwise take the wheel for scrolling of the page, and stop it.
    <Popover
      label={label}
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      className={styles.subjects}
      onWheel={(event) => event.stopPropagation()}
    >
      <Choices subjects={subjects} value={value} onChange={choose} />
    </Popover>
  );
}
