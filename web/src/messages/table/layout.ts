import type { Row } from "../read";
import { fieldsOf, labelOf } from "./fields";

// In pixels.
export const rowHeight = 28;
export const headerHeight = 32;
const characterWidth = 7.2;
const padding = 16;
export const compactBelow = 820;
const leastValueWidth = 200;

/** How many characters each column needs. */
export interface Needs {
  key: number;
  fields: number[];
}

export interface Layout {
  /** The table is narrow, so headings are shortened. */
  compact: boolean;
  /** The part of a time's text that there is room for. */
  time: readonly [start: number, end: number];
  /** For `grid-template-columns`. */
  tracks: string;
  /** How many characters fit. */
  room: Needs & { value: number };
}

export function needsOf(sample: readonly Row[], columns: readonly string[]): Needs {
  const fields = sample.map((row) => fieldsOf(row, columns));
  return {
    key: Math.max(8, ...sample.map(({ key }) => key?.length ?? 0)),
    fields: columns.map((path, index) =>
      Math.max(
        8,
        labelOf(path).length + 3,
        ...fields.map(
          (each) => each[index]?.text?.length ?? (each[index]?.type === "unread" ? 11 : 0),
        ),
      ),
    ),
  };
}

const widthOf = (characters: number) => Math.ceil(characters * characterWidth) + padding + 1;

/** The value takes what the other columns leave of `width`. */
export function layoutOf(
  width: number,
  needs: Needs,
  offsetDigits: number,
  oneDay: boolean,
): Layout {
  const compact = width < compactBelow;
  const key = Math.min(needs.key, compact ? 16 : 28);
  const fields = needs.fields.map((need) => Math.min(need, compact ? 20 : 32));
  const offset = Math.max(5, offsetDigits);
  const time = !compact ? ([0, 23] as const) : oneDay ? ([11, 23] as const) : ([0, 19] as const);
  const fixed = [
    36,
    widthOf(time[1] - time[0]),
    compact ? 44 : 68,
    ...[offset, key, ...fields].map(widthOf),
  ];
  const rest = Math.max(leastValueWidth, width - fixed.reduce((sum, each) => sum + each));
  return {
    compact,
    time,
    tracks: `${fixed.join("px ")}px minmax(${leastValueWidth}px, 1fr)`,
    // Less the scroll bar, and the marks of a preview or a note.
    room: { key, fields, value: Math.floor((rest - padding) / characterWidth) - 4 },
  };
}
