import { Pause, Play, StepForward } from "lucide-react";
import { useRef, useSyncExternalStore } from "react";
import { Button } from "../../ui/controls";
import { useMessages } from "../context";
import type { Read } from "../read";
import styles from "./Toolbar.module.css";

function followingOf({ phase, search, canResume }: Read) {
  if (phase === "running" && search.follow) return "live";
  return phase === "paused" && canResume ? "paused" : "no";
}

export function RunButtons() {
  const { reader, run } = useMessages();
  // Not `useRead`, which changes with every batch of rows.
  const following = useSyncExternalStore(reader.store.subscribe, () =>
    followingOf(reader.store.get()),
  );
  const main = useRef<HTMLButtonElement>(null);
  const resume = () => {
    reader.resume();
    main.current?.focus();
  };
  const isLive = following === "live";
  return (
    <>
      {following === "paused" && (
        <Button icon={StepForward} onClick={resume}>
          Resume
        </Button>
      )}
      <Button
        ref={main}
        variant="primary"
        icon={isLive ? Pause : Play}
        className={styles.run}
        onClick={() => (isLive ? reader.halt() : run())}
      >
        {isLive ? "Pause" : "Run"}
      </Button>
    </>
  );
}
