import { useEffect } from "react";
import { Link } from "react-router";
import { useStore } from "../lib/store";
import { changesUnderWay, unseenChanges } from "../ui/change";
import { Button } from "../ui/controls";
import { Notice, UnderWay } from "../ui/feedback";

/** Notices for changes whose dialogs have closed: while they run, and once they have failed. */
export function Changes() {
  const isBusy = useStore(changesUnderWay) > 0;
  useEffect(() => {
    if (!isBusy) return;
    const askFirst = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", askFirst);
    return () => window.removeEventListener("beforeunload", askFirst);
  }, [isBusy]);

  return useStore(unseenChanges).map(({ id, title, fault, place, dismiss }) =>
    fault === undefined ? (
      <UnderWay key={id}>{title}: under way</UnderWay>
    ) : (
      <Notice
        key={id}
        tone="danger"
        actions={
          <>
            {place && (
              <Button small asChild>
                <Link to={place.to}>{place.label}</Link>
              </Button>
            )}
            <Button small onClick={dismiss}>
              Dismiss
            </Button>
          </>
        }
      >
        <strong>{title}:</strong> {fault}
      </Notice>
    ),
  );
}
