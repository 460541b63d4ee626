import { useQuery, useQueryClient } from "@tanstack/react-query";
import { RefreshCw, TriangleAlert } from "lucide-react";
import { explain, sentence } from "../../api/problem";
import { serdesQuery, topicQuery } from "../../api/queries";
import { serdeLabel } from "../../lib/format";
import { IconButton, Select } from "../../ui/controls";
import { toast } from "../../ui/feedback";
import { useMessages } from "../context";
import { Control, Joined } from "./Control";
import { useRefusal } from "./refusals";
import styles from "./Toolbar.module.css";

function useSerdes() {
  const { cluster, topic } = useMessages();
  return useQuery(serdesQuery(cluster, topic.name));
}

function SerdeList({ part, label }: { part: "key" | "value"; label: string }) {
  const { draft, run } = useMessages();
  const member = `${part}Serde` as const;
  const { invalid, marks } = useRefusal(member);
  const [own, ...others] = useSerdes().data?.[part].map(({ name }) => name) ?? [];
  const chosen = draft[member];
  // A link can name a serde that is not on offer, or the topic's own.
  const unlisted = chosen === "" || others.includes(chosen) ? [] : [chosen];
  const options = [
    ["", own ? serdeLabel(own) : "Default"] as const,
    ...[...others, ...unlisted].map(
      (name) => [name, name === own ? `${serdeLabel(name)} (fixed)` : serdeLabel(name)] as const,
    ),
  ];
  return (
    <Control place={member} atEnd>
      <Joined label={label} invalid={invalid}>
        <Select
          aria-label={`${label} serde`}
          className={styles.serde}
          value={chosen}
          options={options}
          onChange={(to) => run({ [member]: to })}
          {...marks}
        />
      </Joined>
    </Control>
  );
}

export function Serdes() {
  const { cluster, topic } = useMessages();
  const queries = useQueryClient();
  const { refetch } = useSerdes();
  const refresh = async () => {
    const [{ isSuccess }] = await Promise.all([
      refetch(),
      queries.refetchQueries(topicQuery(cluster, topic.name)),
    ]);
    if (isSuccess) toast("Refreshed the serdes and partitions");
  };
  return (
    <>
      <SerdeList part="key" label="Key" />
      <SerdeList part="value" label="Value" />
      <IconButton label="Refresh the lists" icon={RefreshCw} onClick={() => void refresh()} />
    </>
  );
}

/** Why the lists may lack a serde. */
export function SerdeWarning() {
  const { data, error } = useSerdes();
  const reason = error ? explain(error) : data?.warning && sentence(data.warning);
  if (!reason) return null;
  return (
    <p role="status" className={styles.warning}>
      <TriangleAlert />
      The serde lists may be incomplete. {reason}
    </p>
  );
}
