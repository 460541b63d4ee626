import { useCallback, useEffect, useMemo, useState } from "react";
import { useStore } from "../../lib/store";
import type { Draft } from "../draft";
import type { Read, Row } from "../read";
import { Narrower, narrows } from "./narrower";
import type { Query } from "./pattern";

/** Filters and highlights a read's rows in the browser by the filter box, before the next Run. */
export function useNarrowing({ mode, text, anywhere, word }: Draft, read: Read) {
  const [narrower] = useState(() => new Narrower());
  const query = useMemo(
    (): Query | undefined =>
      text !== "" && (mode === "contains" || mode === "regex")
        ? { mode, text, anywhere, word: word && mode === "contains" }
        : undefined,
    [mode, text, anywhere, word],
  );
  useEffect(() => narrower.reset(query), [narrower, query, read.serial]);
  useEffect(() => narrower.follow(read), [narrower, query, read]);
  useEffect(() => () => narrower.reset(undefined), [narrower]);

  const { narrowed, settled, spans } = useStore(narrower.store);
  const active = query !== undefined && narrows(query, read);
  return {
    narrowed: active && narrowed?.serial === read.serial ? narrowed : undefined,
    /** The rows are still those of an earlier query. */
    pending: active && settled !== query,
    /** The matches in a key or a value that `show` was given. */
    spansIn: useCallback(
      (row: Row, side: "key" | "value") =>
        side === "value" || anywhere ? spans.get(row[side] ?? "") : undefined,
      [spans, anywhere],
    ),
    /** Says which rows are on screen. */
    show: useCallback(
      (rows: readonly Row[]) =>
        narrower.highlight(
          rows.flatMap(({ key, value }) => [value ?? "", (anywhere && key) || ""]),
        ),
      [narrower, anywhere],
    ),
  };
}

export type Highlighter = Pick<ReturnType<typeof useNarrowing>, "spansIn" | "show">;
