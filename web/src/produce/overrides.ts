import { ApiError } from "../api/problem";

/** The members of a write that let through what the server refuses by default. */
export type Override = "force" | "lenient" | "keepTimestamps" | "allowUnmasked";

/** The overrides that the user has ticked or cleared. Each is undefined until a refusal has offered it. */
export type Overrides = Partial<Record<Override, boolean>>;

const byCode: Partial<Record<ApiError["code"], Override>> = {
  mismatch: "force",
  expired: "keepTimestamps",
  unmasks: "allowUnmasked",
};

/** The override that gets past a refusal. The API has no code for `lenient`, so that one is known by its advice. */
export function overrideFor(error: unknown): Override | undefined {
  if (!(error instanceof ApiError)) return undefined;
  return /; lenient leaves (it|them) out\.$/.test(error.message) ? "lenient" : byCode[error.code];
}

/** A refusal, less its closing advice about the API's members where a checkbox stands for those. */
export function withoutAdvice(error: Error | undefined): Error | undefined {
  if (!(error instanceof ApiError) || !overrideFor(error)) return error;
  const end = error.message.lastIndexOf("; ");
  if (end < 0) return error;
  return new ApiError({
    code: error.code,
    member: error.member,
    detail: error.message.slice(0, end),
  });
}
