import { useEffect } from "react";
import { link } from "../api/client";
import { queries } from "../api/queries";
import { useStore } from "../lib/store";
import { Notice } from "../ui/feedback";

/** Shows while the server is out of reach. The periodic session check finds out when it is back. */
export function OfflineNotice() {
  const offline = useStore(link) === "offline";
  useEffect(() => {
    if (!offline) return;
    return link.subscribe(() => {
      if (link.get() === "up")
        void queries.refetchQueries(
          { type: "active", predicate: (query) => query.state.status === "error" },
          { cancelRefetch: false },
        );
    });
  }, [offline]);
  if (!offline) return null;
  return (
    <Notice tone="warning">
      The server cannot be reached. What you typed is kept, and the console keeps trying.
    </Notice>
  );
}
