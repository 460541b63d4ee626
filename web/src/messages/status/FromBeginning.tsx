import type { ComponentProps } from "react";
import { Button } from "../../ui/controls";
import { useMessages } from "../context";

/** Runs the search again from the topic's first record. */
export function FromBeginning(props: ComponentProps<typeof Button>) {
  const { run } = useMessages();
  return (
    <Button onClick={() => run({ start: "beginning", startAt: "" })} {...props}>
      Switch to From the beginning
    </Button>
  );
}
