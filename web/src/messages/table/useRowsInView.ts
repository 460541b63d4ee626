import { type Rect, useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import { rowHeight } from "./layout";

export const overscan = 3;
const estimateSize = () => rowHeight;

/** The element's size. It is measured at once when the table empties, which the observer would report a frame late. */
function useSize(element: RefObject<HTMLElement | null>, empty: boolean): Rect {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const measured = element.current!;
    const measure = () => setSize({ width: measured.offsetWidth, height: measured.offsetHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(measured);
    return () => observer.disconnect();
  }, [element, empty]);
  return size;
}

/** Which of `count` rows to draw, `from` up to but not including `to`, and the room for them. */
export function useRowsInView(scroller: RefObject<HTMLElement | null>, count: number) {
  const size = useSize(scroller, count === 0);
  const resize = useRef<(size: Rect) => void>(undefined);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    observeElementRect: (_, listener) => void (resize.current = listener),
    estimateSize,
    overscan,
  });
  useLayoutEffect(() => resize.current?.(size), [size]);
  const items = virtualizer.getVirtualItems();
  return {
    ...size,
    from: items[0]?.index ?? 0,
    to: (items.at(-1)?.index ?? -1) + 1,
    isScrolling: virtualizer.isScrolling,
  };
}
