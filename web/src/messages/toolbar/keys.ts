import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from "react";

export const submitKeys = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ Enter" : "Ctrl Enter";

/** Ctrl-Enter or Cmd-Enter. */
export function isSubmit({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === "Enter" && (ctrlKey || metaKey);
}

/** A key handler that acts on Enter in any text box within its element, and on Ctrl-Enter. */
export function onEnter(act: () => void) {
  return (event: ReactKeyboardEvent) => {
    const { target, nativeEvent } = event;
    const isPlain = event.key === "Enter" && target instanceof HTMLInputElement;
    if (event.defaultPrevented || nativeEvent.isComposing || !(isPlain || isSubmit(nativeEvent)))
      return;
    event.preventDefault();
    act();
  };
}

/** A slash that is not being typed into something. */
export function isSlash({ key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  const isTyped =
    target instanceof HTMLElement &&
    (target.isContentEditable || target.matches("textarea, input:not([type=checkbox])"));
  return key === "/" && !ctrlKey && !metaKey && !isTyped;
}

/** A key that works all over the screen, unless a dialog or a menu is open. */
export function useShortcut(matches: (event: KeyboardEvent) => boolean, act: () => void): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    if (!matches(event) || document.querySelector("[role=dialog], [role=menu]")) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  });
  useEffect(() => {
    // The listener captures, so that what has the focus does not also take the key for a plain
    // Enter.
    const listener = (event: KeyboardEvent) => handle(event);
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, []);
}
