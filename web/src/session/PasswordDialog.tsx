import { useState } from "react";
import { api } from "../api/client";
import { ApiError } from "../api/problem";
import { Field, Input } from "../ui/controls";
import { toast } from "../ui/feedback";
import { FormDialog } from "../ui/FormDialog";

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState({ current: "", password: "", again: "" });
  const change = async () => {
    const { again, ...body } = typed;
    if (again !== body.password)
      throw new ApiError({
        code: "invalid",
        member: "again",
        detail: "the two new passwords differ",
      });
    await api.PUT("/session/password", { body });
    toast("Changed your password");
  };
  const input = (member: keyof typeof typed) => (
    <Input
      required
      type="password"
      autoComplete={member === "current" ? "current-password" : "new-password"}
      value={typed[member]}
      onChange={(event) => setTyped({ ...typed, [member]: event.target.value })}
    />
  );
  return (
    <FormDialog
      title="Change your password"
      description="This signs you out everywhere else. Your tokens keep working."
      verb="Change password"
      action={change}
      onClose={onClose}
      fields={(refusal) => (
        <>
          <Field label="Current password" error={refusal("current")}>
            {input("current")}
          </Field>
          <Field label="New password" hint="At least 8 characters." error={refusal("password")}>
            {input("password")}
          </Field>
          <Field label="New password again" error={refusal("again")}>
            {input("again")}
          </Field>
        </>
      )}
    />
  );
}
