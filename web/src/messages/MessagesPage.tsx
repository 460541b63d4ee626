import { useQuery } from "@tanstack/react-query";
import { EyeOff, Lock, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useParams } from "react-router";
import { topicQuery } from "../api/queries";
import type { Api } from "../api/types";
import { paths, useCluster } from "../app/paths";
import { counted } from "../lib/format";
import { ProduceDialog } from "../produce/ProduceDialog";
import { Button } from "../ui/controls";
import { Badge, Empty, Loaded } from "../ui/feedback";
import { Page } from "../ui/layout";
import { Actions } from "./actions/Actions";
import { MessagesProvider, useMessages, useRead } from "./context";
import { DetailPane } from "./detail/DetailPane";
import { FieldsSidebar } from "./fields/FieldsSidebar";
import { Histogram } from "./histogram/Histogram";
import styles from "./MessagesPage.module.css";
import { ReadStatus } from "./status/ReadStatus";
import { ViewSwitch } from "./status/ViewSwitch";
import { useGroups } from "./summary/groups";
import { SummaryStatus } from "./summary/SummaryStatus";
import { SummaryView } from "./summary/SummaryView";
import { Columns } from "./table/Columns";
import { Results } from "./table/Results";
import { Toolbar } from "./toolbar/Toolbar";

function Facts({ topic: { partitions, masks } }: { topic: Api["Topic"] }) {
  const known = partitions.every(({ start, end }) => start !== null && end !== null);
  const records = partitions.reduce((sum, { start, end }) => sum + (end ?? 0) - (start ?? 0), 0);
  return (
    <>
      <span className={styles.facts}>
        {counted(partitions.length, "partition")}
        {known && (records > 0 ? ` · at most ${counted(records, "record")}` : " · no records")}
      </span>
      {masks.length > 0 && (
        <Badge tone="warning" icon={EyeOff}>
          Masked by {masks.map(({ name }) => name).join(", ")}
        </Badge>
      )}
    </>
  );
}

function Produce({ cluster, topic }: { cluster: string; topic: Api["Topic"] }) {
  const [open, setOpen] = useState(false);
  if (!topic.permissions.includes("messages.write")) return null;
  return (
    <>
      <Button icon={Send} onClick={() => setOpen(true)}>
        Produce
      </Button>
      <ProduceDialog cluster={cluster} topic={topic} open={open} onClose={() => setOpen(false)} />
    </>
  );
}

/** Follows the read's phase, without rendering its children again as the read goes on. */
function Frame({ children }: { children: ReactNode }) {
  const { starting } = useMessages();
  const { phase } = useRead();
  return (
    <div data-testid="messages" data-phase={starting ? "starting" : phase} className={styles.frame}>
      {children}
    </div>
  );
}

/** All that is under the toolbar. A part that is not shown stays, so that it keeps what it counted. */
function Findings() {
  const { view } = useMessages();
  const [listsFields, setListsFields] = useState(false);
  const groups = useGroups();
  const showsRecords = view === "records";
  return (
    <>
      <div className={styles.status}>
        <ViewSwitch listsFields={listsFields} onListFields={setListsFields} />
        {showsRecords ? <ReadStatus /> : <SummaryStatus asked={groups} />}
        {showsRecords && <Columns />}
      </div>
      <div className={styles.split}>
        <FieldsSidebar open={listsFields} />
        <div className={styles.results}>
          <Histogram shown={showsRecords} />
          {showsRecords ? <Results /> : <SummaryView asked={groups} />}
        </div>
        {showsRecords && <DetailPane />}
      </div>
    </>
  );
}

export function MessagesPage() {
  const cluster = useCluster();
  const name = useParams().topic ?? "";
  const query = useQuery(topicQuery(cluster, name));
  const page = { title: name, parents: [{ label: "Topics", to: paths.topics(cluster) }] };
  const topic = query.data;
  if (!topic)
    return (
      <Page {...page}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );

  const produce = <Produce cluster={cluster} topic={topic} />;
  if (!topic.permissions.includes("messages.read")) {
    return (
      <Page {...page} actions={produce}>
        <Empty icon={Lock} title="You may write to this topic, but not read it" />
      </Page>
    );
  }
  return (
    <MessagesProvider cluster={cluster} topic={topic}>
      <Page
        {...page}
        facts={<Facts topic={topic} />}
        actions={
          <>
            <Actions />
            {produce}
          </>
        }
      >
        <Frame>
          <Toolbar />
          <Findings />
        </Frame>
      </Page>
    </MessagesProvider>
  );
}
