import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { link } from "../api/client";
import { sessionQuery } from "../api/queries";
import logo from "../app/logo.svg";
import { useStore } from "../lib/store";
import { Button } from "../ui/controls";
import { ExpiredDialog } from "./ExpiredDialog";
import { SignInForm } from "./SignInForm";
import styles from "./SignInGate.module.css";

const retryInterval = 2000;

function Door({ title, note, children }: { title: string; note?: string; children: ReactNode }) {
  useEffect(() => {
    document.title = `${title} · Sluice`;
  }, [title]);
  return (
    <main className={styles.door}>
      <p className={styles.brand}>
        <img src={logo} alt="" />
        Sluice
      </p>
      <div className={styles.card}>
        <h1>{title}</h1>
        {children}
      </div>
      {note && <p className={styles.note}>{note}</p>}
    </main>
  );
}

/** Shows its children to a known user. It never changes the address, so a link still leads to its place after a sign-in. */
export function SignInGate({ children }: { children: ReactNode }) {
  const {
    data: session,
    errorUpdateCount,
    refetch,
  } = useQuery({ ...sessionQuery, refetchInterval: ({ state }) => !state.data && retryInterval });
  const expired = useStore(link) === "signed-out";
  if (session?.user)
    return (
      <>
        {children}
        {expired && <ExpiredDialog user={session.user} />}
      </>
    );
  if (session)
    return (
      <Door title="Sign in" note="An admin can add you, or set a new password for you.">
        <SignInForm />
      </Door>
    );
  if (errorUpdateCount === 0) return null;
  return (
    <Door title="The server cannot be reached">
      <p role="alert" className="soft">
        The console keeps trying, and opens as soon as the server answers.
      </p>
      <Button onClick={() => void refetch()}>Try now</Button>
    </Door>
  );
}
