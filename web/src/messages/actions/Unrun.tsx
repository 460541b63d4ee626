import { Notice } from "../../ui/feedback";
import { useShownSearch } from "../shown";

export const unrunNote =
  "This uses the search that last ran. Press Run first to include your changes.";

/** Every action takes the search that ran. This says so when the toolbar shows another. */
export function Unrun() {
  return useShownSearch().edited && <Notice tone="warning">{unrunNote}</Notice>;
}
