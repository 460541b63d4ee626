import { useInfiniteQuery } from "@tanstack/react-query";
import { Copy, Lock, ScrollText } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { explain, refusalOf } from "../api/problem";
import { useUser } from "../api/queries";
import { counted } from "../lib/format";
import { useZone } from "../lib/preferences";
import { formatTime } from "../lib/time";
import { CodeEditor } from "../ui/CodeEditor";
import { Button, FieldError } from "../ui/controls";
import { Badge, Empty, Loaded, Spinner } from "../ui/feedback";
import { Page } from "../ui/layout";
import { type Column, List } from "../ui/List";
import { Refresh, Stale } from "../ui/listing";
import { Dialog, DialogActions } from "../ui/overlays";
import { copy } from "../ui/transfer";
import styles from "./AuditPage.module.css";
import { type Filter, filterIn, noFilter, queryOf } from "./filter";
import { Filters } from "./Filters";
import { actionNames, actorOf, type Entry, summaryOf } from "./summary";
import { trailQuery } from "./trail";

const title = "Audit trail";
const tones = {
  started: "neutral",
  done: "success",
  refused: "warning",
  failed: "danger",
} as const;
const timeOf = (entry: Entry, zone: string) => formatTime(Date.parse(entry.time), zone);
const actionOf = ({ action }: Entry) => actionNames.get(action) ?? action;

function EntryDialog({ entry, onClose }: { entry: Entry; onClose: () => void }) {
  const zone = useZone();
  const text = JSON.stringify(entry, null, 2);
  return (
    <Dialog
      wide
      title={`Entry ${entry.id}: ${actionOf(entry)}`}
      description={`${actorOf(entry)}, at ${timeOf(entry, zone)} (${zone})`}
      onClose={onClose}
    >
      <CodeEditor label="Entry" language="json" value={text} height="52vh" />
      <DialogActions>
        <Button icon={Copy} onClick={() => copy(text, "the entry")}>
          Copy
        </Button>
      </DialogActions>
    </Dialog>
  );
}

function Trail() {
  const zone = useZone();
  const [address, setAddress] = useSearchParams();
  const filter = filterIn(address);
  const [opened, setOpened] = useState<Entry>();
  const query = useInfiniteQuery(trailQuery(filter, zone));
  const apply = (next: Filter) =>
    queryOf(next) === queryOf(filter) ? void query.refetch() : setAddress(queryOf(next));
  // An error about one filter is shown beside that filter's field instead.
  const refused = Object.keys(noFilter).some((member) => refusalOf(query.error, member));
  const columns: Column<Entry>[] = [
    { header: `Time (${zone})`, width: 190, cell: (entry) => timeOf(entry, zone) },
    { header: "User", width: 130, cell: actorOf },
    { header: "Action", width: 150, cell: actionOf },
    {
      header: "Outcome",
      width: 66,
      cell: ({ outcome }) => <Badge tone={tones[outcome]}>{outcome}</Badge>,
    },
    { header: "Summary", cell: summaryOf },
  ];
  return (
    <Page title={title} actions={<Refresh query={query} />}>
      <Filters applied={filter} error={query.error} onApply={apply} />
      <Stale query={query} />
      {!refused && (
        <Loaded query={query}>
          {(entries) =>
            entries.length === 0 ? (
              <Empty icon={ScrollText} title="No entries match">
                Names have to match exactly. You see only the entries that your roles cover.
              </Empty>
            ) : (
              <>
                <List
                  label={title}
                  rows={entries}
                  columns={columns}
                  keyOf={(entry) => entry.id}
                  onOpen={setOpened}
                />
                <div className={styles.foot}>
                  <span role="status" className="soft">
                    {query.hasNextPage
                      ? `The newest ${counted(entries.length, "entry", "entries")}`
                      : `${counted(entries.length, "entry", "entries")}, and no older ones`}
                  </span>
                  {query.hasNextPage && (
                    <Button
                      small
                      onClick={() => void query.fetchNextPage({ cancelRefetch: false })}
                    >
                      {query.isFetchingNextPage && <Spinner />}Load older entries
                    </Button>
                  )}
                  <FieldError>{query.isFetchNextPageError && explain(query.error)}</FieldError>
                </div>
              </>
            )
          }
        </Loaded>
      )}
      {opened && <EntryDialog entry={opened} onClose={() => setOpened(undefined)} />}
    </Page>
  );
}

export function AuditPage() {
  if (useUser().permissions.includes("audit.read")) return <Trail />;
  return (
    <Page title={title}>
      <Empty icon={Lock} title="You may not read the audit trail">
        It needs a role with <code>audit.read</code>.
      </Empty>
    </Page>
  );
}
