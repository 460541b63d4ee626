import { useEffect, useState } from "react";

// The screens are taken down, with all their state, when a sign-in ends or its access changes. Only
// what is held here comes back, and only in the same page, which never passes to another user.

const onScreen = new Map<string, unknown>();
const setAside = new Map<string, unknown>();

/** Call it just before the screens are taken down. */
export function setTypedAside(): void {
  for (const [key, value] of onScreen) setAside.set(key, value);
}

/** Keeps `value`, and gives what was kept under `key` before the screens were last taken down. */
export function useSetAside<T>(key: string, value: T): T | undefined {
  const [before] = useState(() => setAside.get(key) as T | undefined);
  useEffect(() => {
    setAside.delete(key);
    onScreen.set(key, value);
    return () => void onScreen.delete(key);
  }, [key, value]);
  return before;
}

/** `useState` for what the user typed or chose. Never use it for a password, or for what was fetched. */
export function useTyped<T>(key: string, initial: T) {
  const state = useState(() => (setAside.has(key) ? (setAside.get(key) as T) : initial));
  useSetAside(key, state[0]);
  return state;
}
