import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, dataOf } from "../api/client";
import { explain } from "../api/problem";
import type { User } from "../api/queries";
import { Button, FieldError } from "../ui/controls";
import { Dialog, DialogActions } from "../ui/overlays";
import { resume } from "./session";
import { SignInForm } from "./SignInForm";

async function resumeIfSignedIn(): Promise<void> {
  const session = await dataOf(api.GET("/session"));
  if (!session.user) throw new Error("You are still not signed in.");
  resume(session);
}

export function ExpiredDialog({ user }: { user: User }) {
  const { mutate: check, error } = useMutation({ mutationFn: resumeIfSignedIn });
  // The user may sign in from another tab.
  useEffect(() => {
    const onFocus = () => check();
    window.addEventListener("focus", onFocus);
    return () => window.removeEventListener("focus", onFocus);
  }, [check]);

  if (user.via === "anonymous") {
    return (
      <Dialog
        title="Sign in to go on"
        description="This server now has users, so it is no longer open to everyone."
      >
        <SignInForm />
      </Dialog>
    );
  }
  const title = "Your sign-in has expired";
  if (user.via === "session") {
    return (
      <Dialog title={title} description="Sign in again to carry on. What you typed is kept.">
        <SignInForm known={user.name} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title={title}
      description="Sign in again in another tab, then come back. What you typed is kept."
    >
      <FieldError>{error && explain(error)}</FieldError>
      <DialogActions>
        <Button asChild>
          <a href="/" target="_blank">
            Open another tab
          </a>
        </Button>
        <Button variant="primary" onClick={() => check()}>
          Carry on
        </Button>
      </DialogActions>
    </Dialog>
  );
}
