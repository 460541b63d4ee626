import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Row } from "../read";
import { headerHeight, rowHeight } from "./layout";

/** Browsers round scroll positions. */
const slack = 2;

const endOf = (element: HTMLElement) => element.scrollHeight - element.clientHeight;

/** Keeps the view on the same rows as others come and go, or on the last ones while `follows`. */
export function useScrolling(
  scroller: RefObject<HTMLElement | null>,
  rows: readonly Row[],
  follows: boolean,
  height: number,
) {
  const before = useRef({ rows, end: 0 });
  const [away, setAway] = useState(false);
  const onScroll = useCallback(() => {
    const element = scroller.current!;
    setAway(follows && element.scrollTop < endOf(element) - slack);
  }, [scroller, follows]);

  useLayoutEffect(() => {
    const element = scroller.current!;
    const [top, end] = [element.scrollTop, endOf(element)];
    const index = Math.floor(top / rowHeight);
    const first = before.current.rows[index];
    if (follows && top >= Math.min(before.current.end, end) - slack) {
      element.scrollTop = end;
    } else if (first && top > 0 && first !== rows[index]) {
      const moved = rows.indexOf(first);
      element.scrollTop = moved < 0 ? 0 : top + (moved - index) * rowHeight;
    }
    before.current = { rows, end };
    onScroll();
  }, [scroller, rows, follows, height, onScroll]);

  const reveal = useCallback(
    (index: number) => {
      const element = scroller.current!;
      const lowest = (index + 1) * rowHeight + headerHeight - element.clientHeight;
      element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), index * rowHeight);
    },
    [scroller],
  );
  return { away, onScroll, reveal };
}
