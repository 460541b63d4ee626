import { type RefObject, useLayoutEffect, useState } from "react";

/** The element's size. It is measured at once when `empty` changes, which the observer would report a frame late. */
export function useSize(element: RefObject<HTMLElement | null>, empty = false) {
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
