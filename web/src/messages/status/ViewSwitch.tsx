import { ChartColumn, PanelLeft, Rows3 } from "lucide-react";
import { Button } from "../../ui/controls";
import { useMessages } from "../context";
import styles from "./ViewSwitch.module.css";

const views = [
  ["records", "Records", Rows3],
  ["summary", "Summarise", ChartColumn],
] as const;

/** Opens the fields sidebar, and chooses between the records and their summary. */
export function ViewSwitch({
  listsFields,
  onListFields,
}: {
  listsFields: boolean;
  onListFields: (open: boolean) => void;
}) {
  const { view, setView } = useMessages();
  return (
    <div role="group" aria-label="View" className={styles.views}>
      <Button
        small
        variant="quiet"
        icon={PanelLeft}
        aria-pressed={listsFields}
        onClick={() => onListFields(!listsFields)}
      >
        Fields
      </Button>
      <span className={styles.choice}>
        {views.map(([each, label, icon]) => (
          <Button
            key={each}
            small
            variant="quiet"
            icon={icon}
            aria-pressed={view === each}
            onClick={() => setView(each)}
          >
            {label}
          </Button>
        ))}
      </span>
    </div>
  );
}
