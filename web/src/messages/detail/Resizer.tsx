import type { KeyboardEvent, PointerEvent } from "react";
import styles from "./DetailPane.module.css";

const narrowest = 360;
const widest = 900;
const stride = 40;

/** The left edge of its parent, which is dragged or moved with the arrow keys. */
export function Resizer({ width, onResize }: { width: number; onResize: (width: number) => void }) {
  const resize = (to: number) => onResize(Math.round(Math.min(Math.max(to, narrowest), widest)));
  const onKeyDown = (event: KeyboardEvent) => {
    const to = {
      ArrowLeft: width + stride,
      ArrowRight: width - stride,
      Home: narrowest,
      End: widest,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    resize(to);
  };
  const onPointerMove = ({ currentTarget: edge, pointerId, clientX }: PointerEvent) => {
    if (edge.hasPointerCapture(pointerId))
      resize(edge.parentElement!.getBoundingClientRect().right - clientX);
  };
  return (
    <div
      role="separator"
      aria-label="Width of the record pane"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={narrowest}
      aria-valuemax={widest}
      tabIndex={0}
      className={styles.resizer}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
    />
  );
}
