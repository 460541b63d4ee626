import { GitCompareArrows } from "lucide-react";
import { useState } from "react";
import { Button } from "../../ui/controls";
import { CompareDialog, type RecordPair } from "./CompareDialog";

export function CompareButton(pair: RecordPair) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small icon={GitCompareArrows} onClick={() => setOpen(true)}>
        Compare
      </Button>
      {open && <CompareDialog {...pair} onClose={() => setOpen(false)} />}
    </>
  );
}
