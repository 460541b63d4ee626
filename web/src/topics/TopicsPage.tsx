import { useQuery } from "@tanstack/react-query";
import { EyeOff, Layers } from "lucide-react";
import { useState } from "react";
import { useLocation } from "react-router";
import { topicsQuery, useUser } from "../api/queries";
import type { Api } from "../api/types";
import { paths, useCluster } from "../app/paths";
import { formatCount } from "../lib/format";
import { Button, Checkbox } from "../ui/controls";
import { Badge, Empty } from "../ui/feedback";
import { Page } from "../ui/layout";
import { Clipped, type Column, countColumn } from "../ui/List";
import { Refresh, SearchedList } from "../ui/listing";
import { useHistoryState } from "../ui/useHistoryState";
import { OpenTopicDialog } from "./OpenTopicDialog";
import { parseLookup } from "./timeline/lookup";
import { LookupForm } from "./timeline/LookupForm";
import { TimelineView } from "./timeline/TimelineView";

type Topic = Api["TopicSummary"];

const nameOf = (topic: Topic) => topic.name;
const withoutInternal = (topics: Topic[]) => topics.filter((topic) => !topic.internal);

const recordsColumn = countColumn<Topic>("Records", 140, (topic) => topic.records);
const whyAtMost = "At most this many: compaction and transactions leave offsets with no record";

const columns: Column<Topic>[] = [
  {
    header: "Name",
    sortBy: nameOf,
    cell: ({ name, masked, internal }) => (
      <>
        <Clipped>{name}</Clipped>
        {masked && (
          <Badge tone="warning" icon={EyeOff}>
            Masked
          </Badge>
        )}
        {internal && <Badge>Internal</Badge>}
      </>
    ),
  },
  countColumn("Partitions", 100, (topic) => topic.partitions),
  countColumn("Replication", 100, (topic) => topic.replication),
  {
    ...recordsColumn,
    cell: (topic) =>
      topic.records ? (
        <span title={whyAtMost}>≤ {formatCount(topic.records)}</span>
      ) : (
        recordsColumn.cell(topic)
      ),
  },
];

export function TopicsPage() {
  const cluster = useCluster();
  const { key, hash } = useLocation();
  const lookup = parseLookup(hash);
  const writes = useUser().permissions.includes("messages.write");
  const [internal, setInternal] = useHistoryState("internal", false);
  const [opening, setOpening] = useState(false);
  const query = useQuery({
    ...topicsQuery(cluster),
    select: internal ? undefined : withoutInternal,
  });

  const missing = `The list has only the topics that you may read${internal ? "" : ", and no internal ones"}.${writes ? " To write to another, use Open by name." : ""}`;
  // Both screens are one `Page`, so that the form keeps the focus from one to the other.
  const form = <LookupForm lookup={lookup} />;
  if (lookup)
    return (
      <Page
        title="Timeline"
        parents={[{ label: "Topics", to: paths.topics(cluster) }]}
        facts={form}
      >
        <TimelineView key={key + hash} cluster={cluster} lookup={lookup} visit={key} />
      </Page>
    );
  return (
    <Page
      title="Topics"
      facts={form}
      actions={
        <>
          <Refresh query={query} />
          {writes && <Button onClick={() => setOpening(true)}>Open by name</Button>}
        </>
      }
    >
      <SearchedList
        label="Topics"
        noun="topic"
        query={query}
        columns={columns}
        order={{ header: "Name" }}
        nameOf={nameOf}
        linkOf={({ name }) => paths.messages(cluster, name)}
        controls={
          <Checkbox checked={internal} onChange={setInternal}>
            Show internal topics
          </Checkbox>
        }
        missing={missing}
        empty={
          <Empty icon={Layers} title="No topics to show">
            {missing}
          </Empty>
        }
      />
      {opening && <OpenTopicDialog cluster={cluster} onClose={() => setOpening(false)} />}
    </Page>
  );
}
