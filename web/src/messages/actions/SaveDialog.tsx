import { useZone } from "../../lib/preferences";
import { NameDialog } from "../../searches/NameDialog";
import { saveSearch, useAudience } from "../../searches/saved";
import { toast } from "../../ui/feedback";
import { useMessages } from "../context";
import styles from "./Actions.module.css";
import { useShownSearch } from "../shown";
import { filterSummary, rangeSummary } from "./summary";
import { Unrun } from "./Unrun";

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const { cluster, topic, columns, summary } = useMessages();
  const { search } = useShownSearch();
  const zone = useZone();
  const save = async (name: string) => {
    await saveSearch({
      name,
      cluster,
      search: { ...search, topics: [topic.name] },
      view: { columns, summary },
    });
    toast("Saved the search");
  };
  return (
    <NameDialog title="Save search" description={useAudience()} save={save} onClose={onClose}>
      <Unrun />
      <div className={styles.summary}>
        <bdi>{filterSummary(search)}</bdi>
        <p className="soft">{rangeSummary(search, zone)}</p>
      </div>
    </NameDialog>
  );
}
