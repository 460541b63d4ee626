import type { Api } from "./types";

/** A call that failed. `offline` is the console's own code, for when no answer came or it was cut. */
export class ApiError extends Error {
  readonly code: Api["Problem"]["code"] | "offline";
  /** The request's member that caused it, such as "conditions[1]". */
  readonly member?: string;
  /** The member of a write that would let it through. */
  readonly remedy?: Api["Problem"]["remedy"];

  constructor(problem: Pick<ApiError, "code" | "member" | "remedy"> & { detail: string }) {
    const { member, detail } = problem;
    // The message drops a leading "member: ", as it is shown beside that member's control.
    super(
      sentence(
        member && detail.startsWith(`${member}: `) ? detail.slice(member.length + 2) : detail,
      ),
    );
    this.code = problem.code;
    this.member = member;
    this.remedy = problem.remedy;
  }
}

export function lostConnection(): ApiError {
  return new ApiError({ code: "offline", detail: "the connection to the server was lost" });
}

/** One of the server's lower-case phrases, as a sentence. A name that it starts with keeps its case. */
export function sentence(phrase: string): string {
  const start =
    /^[a-z]+[ :,]/.test(phrase) && !/^\S+ partition \d/.test(phrase)
      ? phrase.charAt(0).toUpperCase()
      : phrase.charAt(0);
  return start + phrase.slice(1) + (/[.?!]$/.test(phrase) ? "" : ".");
}

export function explain(error: unknown): string {
  return error instanceof Error ? error.message : "Something went wrong.";
}

/** The message of `error`, if it is about `member` or something inside that. */
export function refusalOf(error: unknown, member: string): string | undefined {
  if (!(error instanceof ApiError) || error.member === undefined) return undefined;
  const rest = error.member.startsWith(member) ? error.member.slice(member.length) : "-";
  return /^$|^[.[]/.test(rest) ? error.message : undefined;
}
