import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { api, dataOf } from "../api/client";
import { useUser } from "../api/queries";
import { useTyped } from "../lib/typed";
import { Button, Field, Input, Select } from "../ui/controls";
import { FormDialog } from "../ui/FormDialog";
import { Dialog, DialogActions } from "../ui/overlays";
import { copy } from "../ui/transfer";
import { usersQuery } from "./queries";

const lives = [
  ["1d", "In a day"],
  ["7d", "In 7 days"],
  ["30d", "In 30 days"],
  ["90d", "In 90 days"],
  ["365d", "In a year"],
  ["", "Never"],
] as const;

export function NewTokenDialog({
  onCreated,
  onClose,
}: {
  onCreated: (secret: string) => void;
  onClose: () => void;
}) {
  const me = useUser();
  const users =
    useQuery({ ...usersQuery, enabled: me.permissions.includes("admin") }).data?.users ?? [];
  const names = [...new Set([me.name, ...users.map(({ name }) => name)])];
  const [user, setUser] = useTyped("token user", me.name);
  const [label, setLabel] = useTyped("token label", "");
  const [life, setLife] = useTyped("token life", "30d");
  const create = async () => {
    const { secret } = await dataOf(
      api.POST("/tokens", { body: { user, label, life: life || undefined } }),
    );
    onCreated(secret);
  };
  return (
    <FormDialog
      title="Create a token"
      verb="Create"
      action={create}
      onClose={onClose}
      fields={(refusal) => (
        <>
          <Field
            label="Label"
            hint="What it is for, so that you know it later."
            error={refusal("label")}
          >
            <Input value={label} onChange={(event) => setLabel(event.target.value)} />
          </Field>
          {names.length > 1 && (
            <Field label="User">
              <Select value={user} options={names.map((name) => [name, name])} onChange={setUser} />
            </Field>
          )}
          <Field label="Expires" error={refusal("life")}>
            <Select<string> value={life} options={lives} onChange={setLife} />
          </Field>
        </>
      )}
    />
  );
}

/** Shows a new token. Only its button closes it, as a stray click or key would lose the token. */
export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Dialog title="Copy the new token" description="It is shown only this once.">
      <Field
        label="Token"
        hint={
          <>
            The command line reads it from <code>SLUICE_TOKEN</code>.
          </>
        }
      >
        <Input
          readOnly
          className="mono"
          value={secret}
          onFocus={(event) => event.target.select()}
        />
      </Field>
      <DialogActions>
        <Button variant="primary" icon={Copy} onClick={() => copy(secret, "the token")}>
          Copy
        </Button>
        <Button onClick={onClose}>Done</Button>
      </DialogActions>
    </Dialog>
  );
}
