import { toast } from "../../ui/feedback";
import { copy } from "../../ui/transfer";
import type { Search } from "../draft";
import { commandOf } from "./command";

export function copyCommand(cluster: string, search: Search): void {
  const command = commandOf(location.origin, cluster, search);
  if (command) copy(command, "the command");
  else toast("Nothing was copied: a command cannot hold the NUL character in this search");
}
