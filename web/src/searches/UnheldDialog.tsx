import { Terminal } from "lucide-react";
import { Link } from "react-router";
import { copyCommand } from "../messages/actions/copyCommand";
import { Button } from "../ui/controls";
import { Dialog, DialogActions } from "../ui/overlays";
import { isGlob } from "./fit";
import { linkOf, type Saved } from "./saved";

/** For a search that was saved through the API, and would run differently here. */
export function UnheldDialog({
  saved,
  unheld,
  onClose,
}: {
  saved: Saved;
  unheld: string[];
  onClose: () => void;
}) {
  const topics = (saved.search.topics ?? []).filter((topic) => !isGlob(topic));
  return (
    <Dialog title="The console cannot run this search as saved" onClose={onClose}>
      <p>
        It sets <code>{unheld.join(", ")}</code> in a way that the toolbar cannot. The command line
        runs it exactly.
      </p>
      {topics.length > 0 && (
        <div>
          <p className="soft">Or run the rest on one topic, which may find other records:</p>
          {topics.map((topic) => (
            <p key={topic} className="truncate">
              <Link to={linkOf(saved, topic)}>{topic}</Link>
            </p>
          ))}
        </div>
      )}
      <DialogActions>
        <Button
          variant="primary"
          icon={Terminal}
          onClick={() => copyCommand(saved.cluster, saved.search)}
        >
          Copy as command
        </Button>
      </DialogActions>
    </Dialog>
  );
}
