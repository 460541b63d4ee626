import { Tabs as T } from "radix-ui";
import { type ReactNode, useEffect } from "react";
import { Link } from "react-router";
import styles from "./layout.module.css";

interface PageProps {
  title: string;
  /** The pages that this one is under, outermost first. */
  parents?: { label: string; to: string }[];
  /** Goes right after the title. */
  facts?: ReactNode;
  actions?: ReactNode;
  /** The content, which fills a column that does not scroll by itself. */
  children: ReactNode;
}

export function Page({ title, parents = [], facts, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Sluice`;
  }, [title]);
  return (
    <div className={styles.page}>
      <header className={styles.header}>
        {parents.map(({ label, to }) => (
          <span key={to} className="row">
            <Link to={to} className={styles.parent}>
              {label}
            </Link>
            <span aria-hidden className={styles.slash}>
              /
            </span>
          </span>
        ))}
        <h1 className="truncate" title={title}>
          {title}
        </h1>
        {facts}
        <div className={styles.actions}>{actions}</div>
      </header>
      {children}
    </div>
  );
}

interface TabsProps<Value extends string> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  tabs: readonly (readonly [Value, ReactNode])[];
  /** The panel of the chosen tab. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  tabs,
  children,
}: TabsProps<Value>) {
  return (
    <T.Root className={styles.tabs} value={value} onValueChange={(to) => onChange(to as Value)}>
      <T.List aria-label={label} className={styles.list}>
        {tabs.map(([tab, text]) => (
          <T.Trigger key={tab} value={tab} className={styles.tab}>
            {text}
          </T.Trigger>
        ))}
      </T.List>
      <T.Content value={value} className={styles.panel}>
        {children}
      </T.Content>
    </T.Root>
  );
}
