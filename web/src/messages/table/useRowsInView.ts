import { type Rect, useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useLayoutEffect, useRef } from "react";
import { useSize } from "../../ui/useSize";
import { rowHeight } from "./layout";

export const overscan = 3;
const estimateSize = () => rowHeight;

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
