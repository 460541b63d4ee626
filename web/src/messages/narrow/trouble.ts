import { Store, useStore } from "../../lib/store";

/** The value of `usePatternTrouble`. The table's `Narrower` sets it when it gives up on a pattern. */
export const patternTrouble = new Store<string | undefined>(undefined);

/** Why the table does not narrow by the pattern in the box. */
export function usePatternTrouble(): string | undefined {
  return useStore(patternTrouble);
}
