import { clipped } from "../../lib/visible";
import { Badge } from "../../ui/feedback";
import { Paged } from "../detail/Pages";
import { Content } from "../detail/pieces";
import styles from "./Compare.module.css";
import type { Difference } from "./difference";
import { excerptOf } from "./excerpt";
import type { Comparison } from "./records";

type Text = Difference["first"];

function Cell({ text, other, className }: { text: Text; other: Text; className?: string }) {
  if (text === undefined) return <td className={styles.absent}>not there</td>;
  const [before, changed, after] = excerptOf(text ?? "", other ?? "");
  return (
    <td className={className}>
      {text ? (
        <bdi>
          {before}
          {changed && <mark>{changed}</mark>}
          {after}
        </bdi>
      ) : (
        <Content text={text} most={0} />
      )}
    </td>
  );
}

interface DifferencesProps {
  title: string;
  comparison: Comparison;
}

/** One part's verdict, and a row for each place that differs. */
export function Differences({ title, comparison: { verdict, differences } }: DifferencesProps) {
  return (
    <section aria-label={title}>
      <div className={styles.heading}>
        <h3>{title}</h3>
        <Badge tone={differences.length > 0 ? "warning" : "neutral"}>{verdict}</Badge>
      </div>
      {differences.length > 0 && (
        <Paged total={differences.length} step={100} unit="differences">
          {(shown) => (
            <table className={styles.table}>
              <thead>
                <tr>
                  {["Place", "First record", "Second record"].map((header) => (
                    <th key={header} scope="col">
                      <span className="for-screen-readers">{header}</span>
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {differences.slice(0, shown).map(({ place, first, second }, index) => (
                  <tr key={index}>
                    <th scope="row">
                      <bdi>{clipped(place, 500)}</bdi>
                    </th>
                    <Cell text={first} other={second} className={styles.first} />
                    <Cell text={second} other={first} className={styles.second} />
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </Paged>
      )}
    </section>
  );
}
