import { RefreshCw } from "lucide-react";
import { useRef, useState } from "react";
import { formatCount } from "../../lib/format";
import { Button, IconButton, Input } from "../../ui/controls";
import { useMessages } from "../context";
import { Progress } from "../status/Progress";
import { Caveats } from "../summary/Caveats";
import { coverageOf } from "../summary/scope";
import { type Asked, isUnderWay, useAnswer } from "../summary/useAnswer";
import { FieldEntry } from "./FieldEntry";
import styles from "./Fields.module.css";
import { type Profile, profileOf } from "./profile";

const mostListed = 200;
const mostOpenAtFirst = 6;

/** Those with a few values that repeat, such as a status, say the most at a glance. */
function openAtFirst(fields: Profile[]): string[] {
  return fields
    .filter(({ distinct, count }) => distinct && distinct <= 20 && distinct < count)
    .slice(0, mostOpenAtFirst)
    .map(({ path }) => path);
}

function stateOf({ phase, answer, share }: Asked<Profile[]>, follows: boolean): string {
  if (answer) return `Of ${coverageOf(answer, follows)}`;
  if (phase === "counting") return `Counting, ${Math.floor(share * 100)}%`;
  if (phase === "waiting") return "Waiting for matches";
  return phase === "unmatched" ? "No matches" : "Not counted";
}

/** Each field of all the matches, with its commonest values. It reads only while it is open. */
export function FieldsSidebar({ open }: { open: boolean }) {
  const { reader } = useMessages();
  const asked = useAnswer(open ? "fields" : undefined, async (ask) => {
    const reply = await ask({ fields: true });
    return { ...reply, content: reply.content.map(profileOf) };
  });
  const [sought, seek] = useState("");
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const sidebar = useRef<HTMLElement>(null);
  if (!open) return null;

  const all = asked.answer?.content ?? [];
  const found = all.filter(({ path }) => path.toLowerCase().includes(sought.trim().toLowerCase()));
  const usual = openAtFirst(all);
  const running = isUnderWay(asked);
  return (
    // It holds on to the focus, as a click on a value starts a search, which empties the list.
    <aside
      ref={sidebar}
      aria-label="Fields"
      tabIndex={-1}
      className={styles.sidebar}
      onClick={({ target }) => {
        if (target instanceof Element && target.closest("button:not([aria-expanded])"))
          sidebar.current?.focus();
      }}
    >
      <div className={styles.head}>
        <Input
          aria-label="Find a field"
          placeholder="Find a field"
          value={sought}
          onChange={(event) => seek(event.target.value)}
        />
        <div className={styles.state}>
          <p role="status" aria-live={running ? "off" : undefined} className="grow">
            {stateOf(asked, Boolean(reader.store.get().search.follow))}
          </p>
          {running ? (
            <Button small variant="quiet" aria-label="Stop counting fields" onClick={asked.stop}>
              Stop
            </Button>
          ) : (
            asked.phase !== "idle" && (
              <IconButton
                small
                icon={RefreshCw}
                label="Count the fields again"
                onClick={asked.again}
              />
            )
          )}
        </div>
        {running && <Progress label="Fields" share={asked.share} className={styles.edge} />}
      </div>
      <div className={styles.list}>
        <Caveats asked={asked} className={styles.caveats} />
        <ul>
          {found.slice(0, mostListed).map((field) => {
            const isOpen = toggled.get(field.path) ?? usual.includes(field.path);
            const toggle = () => setToggled(new Map(toggled).set(field.path, !isOpen));
            return <FieldEntry key={field.path} field={field} open={isOpen} onToggle={toggle} />;
          })}
        </ul>
        {found.length > mostListed && (
          <p className={styles.note}>
            And {formatCount(found.length - mostListed)} more. Type a part of a name to find them.
          </p>
        )}
        {found.length === 0 && all.length > 0 && (
          <p className={styles.note}>No field has that name.</p>
        )}
      </div>
    </aside>
  );
}
