import { type ReactNode, useMemo, useState } from "react";
import { formatCount } from "../../lib/format";
import { Button } from "../../ui/controls";
import { fromBase64, hexDump } from "./bytes";
import styles from "./DetailPane.module.css";

interface PagedProps {
  total: number;
  /** How many are shown at first, and added each time. */
  step: number;
  unit: string;
  children: (shown: number) => ReactNode;
}

/** Shows the start of something long, and says that it is only that. */
export function Paged({ total, step, unit, children }: PagedProps) {
  const [shown, setShown] = useState(step);
  return (
    <>
      {children(shown)}
      {shown < total && (
        <div className={styles.rest}>
          The first {formatCount(shown)} of {formatCount(total)} {unit}
          <Button small onClick={() => setShown(shown + step)}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}

function Dump({ base64, bytes, width }: { base64: string; bytes: number; width: number }) {
  const dump = useMemo(() => hexDump(fromBase64(base64, bytes), width), [base64, bytes, width]);
  return <pre className={styles.dump}>{dump}</pre>;
}

export function HexPages({ base64, size, width }: { base64: string; size: number; width: number }) {
  return (
    <Paged total={size} step={4096} unit="bytes">
      {(shown) => <Dump base64={base64} bytes={shown} width={width} />}
    </Paged>
  );
}
