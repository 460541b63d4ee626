import { EyeOff, Scissors, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { formatSize } from "../../lib/format";
import type { Span } from "../narrow/match";
import type { Row } from "../read";
import styles from "./cells.module.css";
import type { Field } from "./fields";
import { piecesOf } from "./pieces";

/** Says what is not there, in a style that no record's text can have. */
function Placeholder({ meaning, children }: { meaning: string; children: string }) {
  return (
    <Mark meaning={meaning} className={styles.placeholder}>
      {children}
    </Mark>
  );
}

function Mark({
  meaning,
  className,
  children,
}: {
  meaning: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    <span role="img" aria-label={meaning} title={meaning} className={className}>
      {children}
    </span>
  );
}

interface LineProps {
  room: number;
  spans?: Span[];
  hurried?: boolean;
}

function Line({ text, room, spans, hurried }: LineProps & { text: string }) {
  if (text === "") return <Placeholder meaning="Empty text">empty</Placeholder>;
  return (
    <span dir="ltr" className={styles.line}>
      {piecesOf(text, room, spans, !hurried).map(({ text, kind, matched }, index) => {
        if (matched) return <mark key={index}>{text}</mark>;
        return kind === "plain" ? (
          text
        ) : (
          <span key={index} className={styles[kind]}>
            {text}
          </span>
        );
      })}
    </span>
  );
}

interface PartProps extends LineProps {
  row: Row;
  side: "key" | "value";
}

/** A key or value on one line, with its marks. */
export function PartLine({ row, side, role, ...line }: PartProps & { role?: "gridcell" }) {
  const [text, note] = [row[side], row[`${side}Note`]];
  return (
    <div role={role} className={styles.cell}>
      {note && (
        <Mark meaning={`Note on the ${side}: ${note}`} className={styles.note}>
          {note.startsWith("withheld") ? <EyeOff /> : <TriangleAlert />}
        </Mark>
      )}
      {row.cut?.includes(side) && (
        <Mark
          meaning={`Only a preview: the ${side} has ${formatSize(row[`${side}Size`])}`}
          className={styles.preview}
        >
          <Scissors />
        </Mark>
      )}
      {text === null ? (
        <Placeholder meaning={side === "key" ? "No key" : "No value: a tombstone"}>
          {"<null>"}
        </Placeholder>
      ) : (
        <Line text={text} {...line} />
      )}
    </div>
  );
}

export function PartCell(props: PartProps) {
  return <PartLine role="gridcell" {...props} />;
}

function contentOf({ type, text }: Field, room: number): ReactNode {
  if (type === "unread")
    return (
      <Placeholder meaning="Unknown, as the row has only a preview of the value">
        open to see
      </Placeholder>
    );
  if (text === undefined)
    return (
      <Mark meaning="No such field" className="soft">
        –
      </Mark>
    );
  if (type === "null") return <Placeholder meaning="A JSON null">null</Placeholder>;
  return <Line text={text} room={room} />;
}

export function FieldCell({ field, room }: { field: Field; room: number }) {
  return (
    <div role="gridcell" data-type={field.type} className={styles.cell}>
      {contentOf(field, room)}
    </div>
  );
}
