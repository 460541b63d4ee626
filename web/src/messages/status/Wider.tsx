import type { ComponentProps } from "react";
import { useZone } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { useMessages } from "../context";
import { type Draft, draftOf } from "../draft";

/** Runs the shown search again, with a change that lets it find more, or sooner. */
export function Wider({
  change,
  ...props
}: { change: Partial<Draft> } & ComponentProps<typeof Button>) {
  const { run, reader } = useMessages();
  const zone = useZone();
  const widen = () => run({ ...draftOf(reader.store.get().search, zone), ...change });
  return <Button onClick={widen} {...props} />;
}

/** A button that extends a search of only the most recent records to the whole topic. */
export function OlderToo(props: ComponentProps<typeof Button>) {
  return (
    <Wider change={{ start: undefined }} {...props}>
      Search older records too
    </Wider>
  );
}

/** A button that runs the shown Contains search again in the form that an index serves. */
export function WholeWords() {
  return (
    <Wider small change={{ word: true }}>
      Search for whole words
    </Wider>
  );
}
