import { highlights, judge, type Part, type Span, type Verdict } from "./match";
import { compile, type Query } from "./pattern";

export interface Task {
  query: Query;
  /** The rows to test against the query. */
  rows: Part[][];
  /** The texts to find highlights in. */
  texts: string[];
}

export interface Outcome {
  verdicts: Verdict[];
  spans: Span[][];
}

onmessage = ({ data: { query, rows, texts } }: MessageEvent<Task>) => {
  const pattern = compile(query)!;
  postMessage({
    verdicts: rows.map((parts) => judge(pattern, parts)),
    spans: texts.map((text) => highlights(pattern, text)),
  } satisfies Outcome);
};
postMessage("ready");
