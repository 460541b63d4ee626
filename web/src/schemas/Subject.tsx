import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { schemaQuery } from "../api/queries";
import { paths } from "../app/paths";
import { indentJson } from "../lib/indent";
import { CodeEditor } from "../ui/CodeEditor";
import { Button, Select } from "../ui/controls";
import { Loaded } from "../ui/feedback";
import { Bar, Facts, Stale } from "../ui/listing";
import { copy } from "../ui/transfer";
import styles from "./SchemasPage.module.css";

const typeNames = { AVRO: "Avro", PROTOBUF: "Protobuf", JSON: "JSON Schema" };

/** One version of a subject, which is the latest unless one is given. */
export function Subject({
  cluster,
  name,
  version,
}: {
  cluster: string;
  name: string;
  version?: number;
}) {
  const navigate = useNavigate();
  // The list of versions keeps the focus while another of them loads.
  const query = useQuery({
    ...schemaQuery(cluster, name, version),
    placeholderData: (last) => last,
  });
  const pathOf = (subject: string, number: number | string) =>
    `${paths.schemas(cluster, subject)}&version=${number}`;
  return (
    <Loaded query={query}>
      {({ version: shown, versions, id, type, schema, references }) => {
        const text = type === "PROTOBUF" ? schema : indentJson(schema);
        const options = [...versions]
          .sort((a, b) => b - a)
          .map(
            (each, index) =>
              [String(each), `Version ${each}${index === 0 ? " (latest)" : ""}`] as const,
          );
        return (
          <>
            <Bar>
              <h2 className="grow truncate" title={name}>
                {name}
              </h2>
              <Select
                aria-label="Version"
                value={String(version ?? shown)}
                options={options}
                onChange={(to) => void navigate(pathOf(name, to), { replace: true })}
              />
              <Button
                icon={Copy}
                disabled={query.isPlaceholderData}
                onClick={() => copy(text, "the schema")}
              >
                Copy
              </Button>
            </Bar>
            <Stale query={query} />
            <Facts
              facts={{
                Type: typeNames[type],
                Version: shown,
                "Schema id": id ?? "None",
                References:
                  references.length > 0 &&
                  references.map((to) => (
                    <Link key={to.name} to={pathOf(to.subject, to.version)} title={to.name}>
                      <bdi>{to.subject}</bdi>, version {to.version}
                    </Link>
                  )),
              }}
            />
            <div className={styles.text}>
              <CodeEditor
                key={shown}
                label="Schema"
                language={type === "PROTOBUF" ? "text" : "json"}
                value={text}
                height="100%"
              />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
