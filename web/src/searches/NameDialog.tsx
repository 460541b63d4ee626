import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { Button, Field, Input } from "../ui/controls";
import { Dialog, DialogActions } from "../ui/overlays";

interface NameDialogProps {
  title: string;
  description?: string;
  initial?: string;
  save: (name: string) => Promise<void>;
  onClose: () => void;
  children?: ReactNode;
}

/** Asks what to call a search. */
export function NameDialog({
  title,
  description,
  initial = "",
  save,
  onClose,
  children,
}: NameDialogProps) {
  const [name, setName] = useState(initial);
  const saving = useMutation({ mutationFn: save, onSuccess: onClose });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!saving.isPending) saving.mutate(name.trim());
  };
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      {children}
      <form className="stack" onSubmit={submit}>
        <Field label="Name" error={saving.error?.message}>
          <Input required value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary">
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
