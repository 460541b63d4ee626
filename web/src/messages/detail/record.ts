import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, dataOf } from "../../api/client";
import { queries } from "../../api/queries";
import type { Api } from "../../api/types";
import { type Messages, useMessages, useRead } from "../context";
import type { Search } from "../draft";
import type { Position } from "../link";
import { idOf, type Read, type Row } from "../read";

export type Side = "key" | "value";

/** A key or value with more bytes or characters than this is shown only as a preview. */
export const largestShown = 1_000_000;

/** How long a record stays selected before it is fetched, so that those passed over are not. */
const settleTime = 250;

/** The selected record, as far as it is known. */
export interface Selection {
  /** The whole record if it is here, and otherwise its row. */
  record?: Api["Record"];
  whole?: Api["WholeRecord"];
  /** The parts of `record` that are only previews. */
  cut: NonNullable<Row["cut"]>;
  /** What masks have changed. Unknown until the whole record is here, on a masked topic. */
  marks?: Api["WholeRecord"]["marks"];
  error: Error | null;
  /** The read shows Avro unions in wrappers, which filters do not see. */
  wrapsUnions: boolean;
  /** Fetches the whole record, unless it is here. */
  load: (options?: Pick<Search, "avroUnions">) => Promise<Api["WholeRecord"]>;
}

/** A whole record, decoded as the read's `search` asks. It is fetched once for a read's `serial`. */
export function wholeRecordQuery(
  { cluster, topic }: Pick<Messages, "cluster" | "topic">,
  { serial, search }: Pick<Read, "serial" | "search">,
  { partition, offset }: Position,
) {
  const { keySerde, valueSerde, avroNulls, avroUnions, isolation } = search;
  const params = {
    path: { cluster, topic: topic.name, partition, offset },
    query: { keySerde, valueSerde, avroNulls, avroUnions, isolation },
  };
  return queryOptions({
    queryKey: ["record", serial, params],
    queryFn: () =>
      dataOf(
        api.GET("/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}", {
          params,
        }),
      ),
    staleTime: Infinity,
    gcTime: 10_000,
  });
}

export const withholds = (record: Api["Record"], side: Side) =>
  Boolean(record[`${side}Note`]?.startsWith("withheld by"));

/** The selected record. Each fetch is audited, so it is fetched only when its row lacks what is to be shown. */
export function useSelection(position: Position, needsBytes: boolean): Selection {
  const { cluster, topic, starting } = useMessages();
  const { serial, rows, search, start } = useRead();
  const id = idOf(position);
  const { partition, offset } = position;

  // A row is looked for only until it is found, and is kept when following drops it.
  const [kept, keep] = useState<{ serial: number; row: Row }>();
  const isKept = kept?.serial === serial && idOf(kept.row) === id;
  const row = isKept
    ? kept.row
    : rows.find((each) => each.offset === offset && each.partition === partition);
  if (row && !isKept) keep({ serial, row });

  const visit = `${serial} ${id}`;
  const [settled, settle] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => settle(visit), settleTime);
    return () => clearTimeout(timer);
  }, [visit]);

  const wholeQuery = (options?: Pick<Search, "avroUnions">) =>
    wholeRecordQuery({ cluster, topic }, { serial, search: { ...search, ...options } }, position);

  const isMasked = (start?.topics[0] ?? topic).masks.length > 0;
  const lacksText = row?.cut?.some(
    (part) => part === "headers" || row[`${part}Size`] <= largestShown,
  );
  const isNeeded = !row || isMasked || needsBytes || Boolean(lacksText);
  const { data: whole, error } = useQuery({
    ...wholeQuery(),
    enabled: isNeeded && settled === visit && !starting,
  });
  return {
    record: whole ?? row,
    whole,
    cut: whole ? [] : (row?.cut ?? []),
    marks: whole?.marks ?? (isMasked ? undefined : []),
    error,
    wrapsUnions: search.avroUnions !== undefined,
    load: (options) => queries.fetchQuery(wholeQuery(options)),
  };
}

/** The rules that changed each place of a part, by JSON Pointer or header name. */
export function rulesByPlace(
  marks: Selection["marks"],
  part: Side | "header",
): Map<string, string> {
  const rules = new Map<string, string>();
  for (const mark of marks ?? []) {
    const earlier = rules.get(mark.at);
    if (mark.part === part) rules.set(mark.at, earlier ? `${earlier}, ${mark.mask}` : mark.mask);
  }
  return rules;
}
