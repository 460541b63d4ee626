import { useState } from "react";
import { api } from "../api/client";
import { ApiError } from "../api/problem";
import { queries, useUser } from "../api/queries";
import type { Api } from "../api/types";
import { useTyped } from "../lib/typed";
import { checkSession } from "../session/session";
import { Checkbox, Field, FieldError, Input } from "../ui/controls";
import { toast } from "../ui/feedback";
import { FormDialog } from "../ui/FormDialog";
import { usersQuery } from "./queries";
import styles from "./users.module.css";

interface Shared {
  /** The roles that the configuration defines. */
  roles: string[];
  onClose: () => void;
}

export type UserDialogProps = Shared & { user: Api["User"] };

function RolePicker({
  roles,
  chosen,
  onChange,
  error,
}: {
  roles: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
  error?: string;
}) {
  return (
    <>
      <fieldset className={styles.roles}>
        <legend>Roles</legend>
        {roles.map((role) => (
          <Checkbox
            key={role}
            checked={chosen.includes(role)}
            onChange={(on) =>
              onChange(roles.filter((each) => (each === role ? on : chosen.includes(each))))
            }
          >
            {role}
          </Checkbox>
        ))}
      </fieldset>
      <FieldError>{error}</FieldError>
    </>
  );
}

export function AddUserDialog({ roles, onClose }: Shared) {
  const [name, setName] = useTyped("new user", "");
  const [password, setPassword] = useState("");
  const [chosen, setChosen] = useTyped<string[]>("new user's roles", []);
  const add = async () => {
    await api.POST("/users", {
      body: { name: name.trim(), password: password || undefined, roles: chosen },
    });
    toast(`Added ${name}`);
  };
  return (
    <FormDialog
      title="Add a user"
      verb="Add"
      action={add}
      onClose={onClose}
      fields={(refusal) => (
        <>
          <Field label="Name" error={refusal("name")}>
            <Input required value={name} onChange={(event) => setName(event.target.value)} />
          </Field>
          <Field
            label="Password"
            hint="At least 8 characters. Leave it empty for someone with only tokens or a proxy."
            error={refusal("password")}
          >
            <Input
              type="password"
              autoComplete="new-password"
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
          </Field>
          <RolePicker roles={roles} chosen={chosen} onChange={setChosen} error={refusal("roles")} />
        </>
      )}
    />
  );
}

export function RolesDialog({ user: { name, roles: held }, roles, onClose }: UserDialogProps) {
  const own = useUser().name === name;
  // A role that has left the configuration gives nothing, and would be refused.
  const known = (some: string[]) => some.filter((role) => roles.includes(role));
  const [seen, setSeen] = useState(held);
  const [chosen, setChosen] = useState(known(held));
  const showStored = async () => {
    const { users } = await queries.fetchQuery({ ...usersQuery, staleTime: 0 });
    const stored = users.find((user) => user.name === name)?.roles;
    if (!stored || stored.join() === seen.join()) return;
    setSeen(stored);
    setChosen(known(stored));
  };
  const save = async () => {
    try {
      const body = { roles: chosen, ifRoles: seen };
      await api.PATCH("/users/{name}", { params: { path: { name } }, body });
    } catch (error) {
      if (error instanceof ApiError && error.code === "conflict") await showStored();
      throw error;
    }
    if (own) void checkSession();
    toast(`Changed the roles of ${name}`);
  };
  return (
    <FormDialog
      title={`Roles of ${name}`}
      description="A change applies at once, to their tokens too."
      verb="Save"
      action={save}
      onClose={onClose}
      fields={(refusal) => (
        <RolePicker roles={roles} chosen={chosen} onChange={setChosen} error={refusal("roles")} />
      )}
    />
  );
}

export function SetPasswordDialog({ user: { name }, onClose }: UserDialogProps) {
  const [password, setPassword] = useState("");
  const save = async () => {
    await api.PATCH("/users/{name}", { params: { path: { name } }, body: { password } });
    toast(`Set the password of ${name}`);
  };
  return (
    <FormDialog
      title={`Set the password of ${name}`}
      description="This signs them out. Their tokens keep working."
      verb="Set password"
      action={save}
      onClose={onClose}
      fields={(refusal) => (
        <Field label="New password" hint="At least 8 characters." error={refusal("password")}>
          <Input
            required
            type="password"
            autoComplete="new-password"
            value={password}
            onChange={({ target }) => setPassword(target.value)}
          />
        </Field>
      )}
    />
  );
}

export function RemoveUserDialog({ user: { name }, onClose }: UserDialogProps) {
  const own = useUser().name === name;
  const remove = async () => {
    await api.DELETE("/users/{name}", { params: { path: { name } } });
    if (own) void checkSession();
    toast(`Removed ${name}`);
  };
  return (
    <FormDialog
      danger
      title={`Remove ${name}?`}
      description={`${own ? "This is you. Your" : "Their"} tokens, sessions and saved searches go too. It cannot be undone.`}
      verb="Remove"
      action={remove}
      onClose={onClose}
    />
  );
}
