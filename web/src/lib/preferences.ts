import type { Api } from "../api/types";
import { Store, useStore } from "./store";
import { zoneName } from "./zones";

/** Kept in the browser. Members are only ever added, and one that is not understood has its default. */
export interface Preferences {
  theme: "system" | "light" | "dark";
  /** An IANA name, or "" for the browser's own. */
  timeZone: string;
  avroNulls: NonNullable<Api["Search"]["avroNulls"]>;
  avroUnions: NonNullable<Api["Search"]["avroUnions"]>;
}

const storageKey = "sluice.preferences";

function isZone(zone: unknown): zone is string {
  try {
    return typeof zone === "string" && Boolean(new Intl.DateTimeFormat("en", { timeZone: zone }));
  } catch {
    return false;
  }
}

function load(): Preferences {
  let saved: Partial<Record<keyof Preferences, unknown>> = {};
  try {
    saved = { ...(JSON.parse(localStorage.getItem(storageKey) ?? "{}") as object) };
  } catch {
    // Storage may be switched off, or hold something else.
  }
  const pick = <const T>(value: unknown, usual: T, ...others: T[]) =>
    others.find((each) => each === value) ?? usual;
  return {
    theme: pick(saved.theme, "system", "light", "dark"),
    timeZone: isZone(saved.timeZone) ? zoneName(saved.timeZone) : "",
    avroNulls: pick(saved.avroNulls, "show", "hide"),
    avroUnions: pick(saved.avroUnions, "plain", "short", "full"),
  };
}

const preferences = new Store(load());

/** Applies the theme, and follows changes that other tabs make. */
export function watchPreferences(): void {
  const apply = () => (document.documentElement.dataset.theme = preferences.get().theme);
  apply();
  preferences.subscribe(apply);
  window.addEventListener("storage", () => preferences.set(load()));
}

export function setPreferences(change: Partial<Preferences>): void {
  preferences.set({ ...preferences.get(), ...change });
  try {
    localStorage.setItem(storageKey, JSON.stringify(preferences.get()));
  } catch {
    // Without storage, preferences last only as long as the page.
  }
}

export function usePreferences(): Preferences {
  return useStore(preferences);
}

export const browserZone = zoneName(new Intl.DateTimeFormat().resolvedOptions().timeZone);

/** The zone that times are shown and typed in. */
export function useZone(): string {
  return usePreferences().timeZone || browserZone;
}
