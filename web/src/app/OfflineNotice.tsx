import { useEffect } from "react";
import { api, link } from "../api/client";
import { queries } from "../api/queries";
import { useStore } from "../lib/store";
import { Notice } from "../ui/feedback";
import styles from "./App.module.css";

const retryInterval = 2000;

/** Shows while the server is out of reach, and keeps asking until it is back. */
export function OfflineNotice() {
  const offline = useStore(link) === "offline";
  useEffect(() => {
    if (!offline) return;
    const reloadFailed = () =>
      queries.refetchQueries({
        type: "active",
        predicate: (query) => query.state.status === "error",
      });
    const timer = setInterval(
      () => void api.GET("/session").then(reloadFailed, () => {}),
      retryInterval,
    );
    return () => clearInterval(timer);
  }, [offline]);
  if (!offline) return null;
  return (
    <div className={styles.offline}>
      <Notice tone="warning">
        The server cannot be reached. What you typed is kept, and the console keeps trying.
      </Notice>
    </div>
  );
}
