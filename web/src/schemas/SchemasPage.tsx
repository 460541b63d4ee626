import { useQuery } from "@tanstack/react-query";
import { FileJson } from "lucide-react";
import { useSearchParams } from "react-router";
import { clustersQuery, queries, subjectsQuery } from "../api/queries";
import { paths, useCluster } from "../app/paths";
import { Empty } from "../ui/feedback";
import { Page } from "../ui/layout";
import type { Column } from "../ui/List";
import { Refresh, SearchedList } from "../ui/listing";
import styles from "./SchemasPage.module.css";
import { Subject } from "./Subject";

const nameOf = (subject: string) => subject;
const columns: Column<string>[] = [{ header: "Subject", cell: nameOf, sortBy: nameOf }];
const missing = "A topic's own subjects are listed when you may read or write that topic.";

export function SchemasPage() {
  const cluster = useCluster();
  const [given] = useSearchParams();
  const name = given.get("name") ?? "";
  const version = Number(given.get("version")) || undefined;
  const query = useQuery(subjectsQuery(cluster));
  const known = useQuery(clustersQuery).data?.find((each) => each.name === cluster);

  if (known?.registry === false) {
    return (
      <Page title="Schemas">
        <Empty icon={FileJson} title="This cluster has no schema registry">
          Give the cluster a <code>registry</code> in the server's configuration to see its subjects
          here.
        </Empty>
      </Page>
    );
  }
  const refetch = () =>
    Promise.all([query.refetch(), queries.invalidateQueries({ queryKey: ["schema", cluster] })]);
  return (
    <Page title="Schemas" actions={<Refresh query={{ ...query, refetch }} />}>
      <div className={styles.split}>
        <div className={styles.subjects}>
          <SearchedList
            label="Subjects"
            noun="subject"
            query={query}
            columns={columns}
            order={{ header: "Subject" }}
            current={name}
            nameOf={nameOf}
            linkOf={(subject) => paths.schemas(cluster, subject)}
            missing={missing}
            empty={
              <Empty icon={FileJson} title="No subjects to show">
                {missing}
              </Empty>
            }
          />
        </div>
        <section aria-label="Subject" className={styles.schema}>
          {name ? (
            <Subject key={`${cluster}/${name}`} cluster={cluster} name={name} version={version} />
          ) : (
            <Empty icon={FileJson} title="Choose a subject">
              Its versions and their schemas are shown here.
            </Empty>
          )}
        </section>
      </div>
    </Page>
  );
}
