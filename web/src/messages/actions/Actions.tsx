import { BookmarkPlus, Download, Funnel, Link, Repeat2, Share2, Terminal } from "lucide-react";
import { useState, useSyncExternalStore } from "react";
import { useUser } from "../../api/queries";
import { formatCount } from "../../lib/format";
import { Button, IconButton } from "../../ui/controls";
import { Menu, MenuItem, Tooltip } from "../../ui/overlays";
import { useMessages, useRead } from "../context";
import styles from "./Actions.module.css";
import { copyCommand } from "./copyCommand";
import { ExportDialog } from "./ExportDialog";
import { ReplayDialog } from "./ReplayDialog";
import { SaveDialog } from "./SaveDialog";
import { pinned, useCopyLink, useShownSearch } from "../shown";
import { everyMatch } from "../summary/scope";
import { unrunNote } from "./Unrun";
import { ViewDialog } from "./ViewDialog";

const mostReplayed = 10_000;

function Replay({ onClick }: { onClick: () => void }) {
  const { topic, chosen } = useMessages();
  const obstacle =
    topic.masks.length > 0
      ? "A replay would reveal masked fields"
      : chosen.size === 0
        ? "Tick the rows to replay first"
        : chosen.size > mostReplayed
          ? `A replay takes at most ${formatCount(mostReplayed)} records`
          : undefined;
  // The button is only `aria-disabled`, so that the keyboard can still reach the tooltip with the
  // reason.
  return (
    <Tooltip text={obstacle ?? "Send the ticked records to a topic"}>
      <Button
        icon={Repeat2}
        aria-disabled={Boolean(obstacle)}
        className={styles.replay}
        onClick={obstacle ? undefined : onClick}
      >
        Replay{chosen.size > 0 && ` ${formatCount(chosen.size)}`}
      </Button>
    </Tooltip>
  );
}

function Sharing({ onView }: { onView: () => void }) {
  const { cluster, topic, summary } = useMessages();
  const read = useRead();
  const search = summary ? { ...everyMatch(read), ...summary } : pinned(read.search, read);
  const { edited } = useShownSearch();
  const copyLink = useCopyLink();
  return (
    <>
      {edited && <p className={styles.note}>{unrunNote}</p>}
      <MenuItem icon={Link} onSelect={copyLink}>
        Copy link
      </MenuItem>
      <MenuItem
        icon={Terminal}
        onSelect={() => copyCommand(cluster, { ...search, topics: [topic.name] })}
      >
        Copy as command
      </MenuItem>
      <MenuItem icon={Funnel} onSelect={onView}>
        Copy as proxy view
      </MenuItem>
    </>
  );
}

/** What can be done with the search that ran, and with the ticked rows. */
export function Actions() {
  const { topic, reader } = useMessages();
  const { permissions } = useUser();
  const idle = useSyncExternalStore(
    reader.store.subscribe,
    () => reader.store.get().phase === "idle",
  );
  const [open, setOpen] = useState<"export" | "replay" | "save" | "view">();
  const close = () => setOpen(undefined);
  return (
    <>
      <IconButton
        label="Save search"
        icon={BookmarkPlus}
        disabled={idle}
        onClick={() => setOpen("save")}
      />
      <Menu trigger={<IconButton label="Share" icon={Share2} disabled={idle} />}>
        <Sharing onView={() => setOpen("view")} />
      </Menu>
      {topic.permissions.includes("messages.export") && (
        <Button icon={Download} disabled={idle} onClick={() => setOpen("export")}>
          Export
        </Button>
      )}
      {permissions.includes("messages.write") && <Replay onClick={() => setOpen("replay")} />}
      {open === "save" && <SaveDialog onClose={close} />}
      {open === "view" && <ViewDialog onClose={close} />}
      {open === "export" && <ExportDialog onClose={close} />}
      {open === "replay" && <ReplayDialog onClose={close} />}
    </>
  );
}
