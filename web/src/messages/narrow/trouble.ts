import { Store, useStore } from "../../lib/store";

/** Set by the table, which is what tries the pattern. */
export const patternTrouble = new Store<string | undefined>(undefined);

/** Why the table does not narrow by the pattern in the box. */
export function usePatternTrouble(): string | undefined {
  return useStore(patternTrouble);
}
