import { parseJson } from "./json";

const token = /"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|\s+/g;
/** Deeper levels are not indented further, or the text would grow with the square of its depth. */
const deepest = 40;

/** Changes only the white space between tokens, so digits and escapes stay as written. Text that is not JSON is returned as it is. */
export function indentJson(text: string): string {
  if (!parseJson(text)) return text;
  let depth = 0;
  const newLine = (step: number) => `\n${"  ".repeat(Math.min((depth += step), deepest))}`;
  return text.replace(token, (found) => {
    if (found.startsWith('"')) return found;
    if (found === "{" || found === "[") return found + newLine(1);
    if (found === "}" || found === "]") return newLine(-1) + found;
    if (found === ",") return found + newLine(0);
    return found === ":" ? ": " : found.replace(/\s/g, "");
  });
}
