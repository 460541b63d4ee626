import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { api, dataOf } from "../api/client";
import { explain } from "../api/problem";
import { Button, Field, Input } from "../ui/controls";
import { Spinner } from "../ui/feedback";
import { resume } from "./session";

export function SignInForm({ known = "" }: { known?: string }) {
  const [name, setName] = useState(known);
  const [password, setPassword] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => dataOf(api.POST("/session", { body: { name: name.trim(), password } })),
    onSuccess: resume,
    gcTime: 0,
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!isPending) mutate();
  };
  return (
    <form className="stack" onSubmit={submit} aria-busy={isPending}>
      <Field label="Name">
        <Input
          required
          autoFocus={!known}
          name="username"
          autoComplete="username"
          autoCapitalize="none"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Password" error={error && explain(error)}>
        <Input
          required
          autoFocus={Boolean(known)}
          name="password"
          type="password"
          autoComplete="current-password"
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      </Field>
      <Button type="submit" variant="primary">
        {isPending && <Spinner />}Sign in
      </Button>
    </form>
  );
}
