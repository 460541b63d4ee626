import type { FormEvent, ReactNode } from "react";
import { explain, refusalOf } from "../api/problem";
import { useChange } from "./change";
import { Button, FieldError } from "./controls";
import { Dialog, DialogActions } from "./overlays";

interface FormDialogProps {
  title: string;
  description?: ReactNode;
  /** The label of the submit button. */
  verb: string;
  danger?: boolean;
  /** The dialog closes when it succeeds, stays as it is when it fails, and cannot be dismissed meanwhile. */
  action: () => Promise<unknown>;
  onClose: () => void;
  /** A refusal that no field asks for is shown above the buttons. */
  fields?: (refusal: (member: string) => string | undefined) => ReactNode;
}

/** A small form, or a confirmation when it has no fields. */
export function FormDialog({
  title,
  description,
  verb,
  danger,
  action,
  onClose,
  fields,
}: FormDialogProps) {
  const { start, error, isPending } = useChange();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    start({ title, work: action, onDone: onClose });
  };
  const asked: string[] = [];
  const content = fields?.((member) => {
    asked.push(member);
    return refusalOf(error, member);
  });
  return (
    <Dialog title={title} description={description} onClose={isPending ? undefined : onClose}>
      <form className="stack" onSubmit={submit} aria-busy={isPending}>
        {content}
        <FieldError>
          {error && !asked.some((member) => refusalOf(error, member)) && explain(error)}
        </FieldError>
        <DialogActions>
          <Button disabled={isPending} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={isPending}>
            {verb}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
