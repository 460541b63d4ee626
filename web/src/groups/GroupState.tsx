import { Badge, type Tone } from "../ui/feedback";

const tones = new Map<string, Tone>([
  ["Stable", "success"],
  ["Empty", "neutral"],
  ["Dead", "danger"],
]);

/** Kafka's other states are all steps of a rebalance. */
export function GroupState({ state }: { state: string }) {
  return <Badge tone={tones.get(state) ?? "warning"}>{state}</Badge>;
}
