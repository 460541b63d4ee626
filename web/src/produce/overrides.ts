import { ApiError } from "../api/problem";

/** The members of a write that let through what the server refuses by default. */
export type Override = NonNullable<ApiError["remedy"]>;

/** The overrides that the user has ticked or cleared. Each is undefined until a refusal has offered it. */
export type Overrides = Partial<Record<Override, boolean>>;

/** The override that gets past a refusal. */
export function overrideFor(error: unknown): Override | undefined {
  return error instanceof ApiError ? error.remedy : undefined;
}

/** A refusal, less its closing advice about the API's members where a checkbox stands for those. */
export function withoutAdvice(error: Error | undefined): Error | undefined {
  if (!(error instanceof ApiError) || !overrideFor(error)) return error;
  const end = error.message.lastIndexOf("; ");
  if (end < 0) return error;
  return new ApiError({
    code: error.code,
    member: error.member,
    remedy: error.remedy,
    detail: error.message.slice(0, end),
  });
}
