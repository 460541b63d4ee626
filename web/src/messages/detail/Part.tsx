import { Binary, Copy, Download, FileText } from "lucide-react";
import { useMemo } from "react";
import { sentence } from "../../api/problem";
import type { Api } from "../../api/types";
import { formatSize, serdeLabel } from "../../lib/format";
import { parseJson } from "../../lib/json";
import { Button, IconButton } from "../../ui/controls";
import { Loading, Notice } from "../../ui/feedback";
import { Menu, MenuItem } from "../../ui/overlays";
import { copy, download } from "../../ui/transfer";
import { useMessages } from "../context";
import { idOf } from "../read";
import { fromBase64 } from "./bytes";
import { conditionOnText, longestOperand } from "./conditions";
import styles from "./DetailPane.module.css";
import { Fields } from "./Fields";
import { sizeOf } from "./outline";
import { HexPages, Paged } from "./Pages";
import { Content, Findable, MaskBadge } from "./pieces";
import { largestShown, rulesByPlace, type Selection, type Side, withholds } from "./record";
import { visible } from "../../lib/visible";

const views = ["Tree", "Text", "Hex"] as const;
export type View = (typeof views)[number];

const charactersAtOnce = 20_000;

interface PartProps {
  side: Side;
  record: Api["Record"];
  selection: Selection;
  /** The view that the user chose last. Text stands in for one that this part does not have. */
  wanted: View;
  onView: (view: View) => void;
  hexWidth: number;
}

/** A record's key or value. */
export function Part({ side, record, selection, wanted, onView, hexWidth }: PartProps) {
  const { topic } = useMessages();
  const { marks, whole, load } = selection;
  const title = side === "key" ? "Key" : "Value";
  const text = record[side];
  const size = record[`${side}Size`];
  const serde = record[`${side}Serde`];
  const schemaId = record[`${side}SchemaId`];
  const note = record[`${side}Note`];
  const isCut = selection.cut.includes(side);
  const isHuge = isCut ? size > largestShown : (text?.length ?? 0) > largestShown;
  const isWithheld = withholds(record, side);
  const hasContent = Boolean(size > 0 || text) && !isWithheld;

  const root = useMemo(
    () => (text && !isCut && !isHuge ? parseJson(text) : undefined),
    [text, isCut, isHuge],
  );
  const rules = useMemo(() => rulesByPlace(marks, side), [marks, side]);
  const hasTree = root !== undefined && sizeOf(root) > 0;
  const offered = hasContent ? views.filter((each) => each !== "Tree" || hasTree) : [];
  const view = offered.includes(wanted) ? wanted : "Text";

  // The pane says why a record could not be loaded.
  const withWhole = (act: (whole: Api["WholeRecord"]) => void) => void load().then(act, () => {});
  const withText = (act: (text: string) => void) =>
    isCut ? withWhole((all) => act(all[side] ?? "")) : act(text ?? "");
  const file = `${record.topic}-${idOf(record)}-${side}`;
  const saveText = () =>
    withText((all) => download(`${file}.${/^\s*[[{]/.test(all) ? "json" : "txt"}`, [all]));
  const saveBytes = () =>
    withWhole((all) => download(`${file}.bin`, [fromBase64(all[`${side}Base64`] ?? "")]));
  const downloads = (
    <>
      <MenuItem icon={FileText} onSelect={saveText}>
        As decoded text
      </MenuItem>
      <MenuItem icon={Binary} onSelect={saveBytes}>
        As bytes, before decoding
      </MenuItem>
    </>
  );

  const body = () => {
    if (view === "Tree" && root && text)
      return (
        <Fields
          key={text}
          side={side}
          selection={selection}
          text={text}
          root={root}
          rules={rules}
        />
      );
    if (view === "Hex") {
      const base64 = whole?.[`${side}Base64`];
      return base64 == null ? (
        !selection.error && <Loading />
      ) : (
        <HexPages base64={base64} size={size} width={hexWidth} />
      );
    }
    if (isCut || isHuge)
      return (
        <div className={styles.text}>
          <Content text={`${text?.slice(0, charactersAtOnce)}…`} most={Infinity} />
        </div>
      );
    // Bytes that are not UTF-8 cannot be typed into a condition.
    const isShort = (text?.length ?? 0) <= longestOperand && !text?.includes("\ufffd");
    const isFindable =
      isShort &&
      !hasTree &&
      marks !== undefined &&
      !topic.masks.some((mask) => mask[side] === true || mask[side].length > 0);
    return (
      <Paged total={text?.length ?? 0} step={charactersAtOnce} unit="characters">
        {(shown) => (
          <div className={styles.text}>
            <Findable condition={isFindable ? conditionOnText(side, "", text) : undefined}>
              <Content text={text} most={shown} />
            </Findable>
          </div>
        )}
      </Paged>
    );
  };

  const facts = [
    serdeLabel(serde),
    ...(schemaId === undefined ? [] : [`ID ${schemaId}`]),
    formatSize(size),
  ];
  return (
    <section aria-label={title} className={styles.part}>
      <div className={styles.heading}>
        <h3>{title}</h3>
        <span className={styles.facts}>{size >= 0 && !isWithheld && facts.join(" · ")}</span>
        {hasContent && (
          <>
            <div role="group" aria-label={`View of the ${side}`} className={styles.views}>
              {offered.map((each) => (
                <Button
                  key={each}
                  small
                  variant="quiet"
                  aria-pressed={each === view}
                  onClick={() => onView(each)}
                >
                  {each}
                </Button>
              ))}
            </div>
            <IconButton
              small
              icon={Copy}
              label={`Copy ${side}`}
              onClick={() => withText((all) => copy(all, `the ${side}`))}
            />
            <Menu trigger={<IconButton small icon={Download} label={`Download ${side}`} />}>
              {downloads}
            </Menu>
          </>
        )}
      </div>
      <div className={styles.body} tabIndex={view === "Tree" || !hasContent ? undefined : 0}>
        <div className={styles.notes}>
          {note && <Notice tone="warning">{visible(sentence(note))}</Notice>}
          {!isWithheld && <MaskBadge rule={rules.get("")} />}
          {(isCut || isHuge) && view !== "Hex" && (
            <Notice
              actions={
                isHuge && (
                  <Menu
                    trigger={
                      <Button small icon={Download}>
                        Download
                      </Button>
                    }
                  >
                    {downloads}
                  </Menu>
                )
              }
            >
              Only the start of the {side} is shown.
            </Notice>
          )}
        </div>
        {!isWithheld && body()}
      </div>
    </section>
  );
}
