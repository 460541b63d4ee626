import { type ReactNode, useState } from "react";
import { Field, Input } from "../ui/controls";
import { FormDialog } from "../ui/FormDialog";

interface NameDialogProps {
  title: string;
  description?: string;
  initial?: string;
  save: (name: string) => Promise<void>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks what to call a search. */
export function NameDialog({ initial = "", save, children, ...dialog }: NameDialogProps) {
  const [name, setName] = useState(initial);
  return (
    <FormDialog
      {...dialog}
      verb="Save"
      action={() => save(name.trim())}
      fields={(refusal) => (
        <>
          {children}
          <Field label="Name" error={refusal("name")}>
            <Input required value={name} onChange={(event) => setName(event.target.value)} />
          </Field>
        </>
      )}
    />
  );
}
