import { Binary, Copy, Ellipsis, Hash, Type } from "lucide-react";
import { useMemo, useState } from "react";
import type { Api } from "../../api/types";
import { formatCount, formatSize } from "../../lib/format";
import { IconButton } from "../../ui/controls";
import { Badge, Notice } from "../../ui/feedback";
import { Menu, MenuItem } from "../../ui/overlays";
import { copy } from "../../ui/transfer";
import { type Condition, gapIn } from "../condition";
import { useMessages } from "../context";
import { bytesOfHeader, fromBase64, toHex, toNumber } from "./bytes";
import { conditionOnText } from "./conditions";
import styles from "./DetailPane.module.css";
import { Paged } from "./Pages";
import { Content, Findable, MaskBadge } from "./pieces";
import { rulesByPlace, type Selection } from "./record";
import { clipped } from "../../lib/visible";

const longestShown = 2000;

/** The condition that finds a header. A value that is not UTF-8 cannot be typed, so it gets `exists`. */
function conditionOn({
  name,
  nameBase64,
  value,
  valueBase64,
}: Api["Header"]): Condition | undefined {
  const condition: Condition =
    valueBase64 === undefined
      ? conditionOnText("header", name, value)
      : { scope: "header", selector: name, operator: "exists", operand: "" };
  return nameBase64 === undefined && !gapIn(condition) ? condition : undefined;
}

interface HeaderProps {
  header: Api["Header"];
  rule: string | undefined;
  isFindable: boolean;
  /** The header may be only a preview, which is neither copied nor read as a number. */
  isCut: boolean;
}

function Header({ header, rule, isFindable, isCut }: HeaderProps) {
  const [form, setForm] = useState<"text" | "hex" | "number">(
    header.valueBase64 === undefined ? "text" : "hex",
  );
  const bytes = useMemo(() => bytesOfHeader(header), [header]);
  const name = clipped(
    header.nameBase64 === undefined ? header.name : toHex(fromBase64(header.nameBase64, 100)),
    200,
  );
  const number = toNumber(bytes);
  const spelt = (most?: number) =>
    form === "hex"
      ? toHex(bytes.subarray(0, most))
      : form === "number"
        ? (number ?? "")
        : header.value;
  return (
    <tr>
      <th scope="row">
        <Content text={name} most={Infinity} />
      </th>
      <td>
        <Findable condition={isFindable && !isCut ? conditionOn(header) : undefined}>
          <Content text={spelt(longestShown)} most={longestShown} />
        </Findable>{" "}
        {form !== "text" && <Badge>{form}</Badge>} <MaskBadge rule={rule} />
      </td>
      <td>
        {bytes.length > 0 && !isCut && (
          <Menu trigger={<IconButton small icon={Ellipsis} label={`Options for ${name}`} />}>
            {form !== "text" && (
              <MenuItem icon={Type} onSelect={() => setForm("text")}>
                Show as text
              </MenuItem>
            )}
            {form !== "hex" && (
              <MenuItem icon={Binary} onSelect={() => setForm("hex")}>
                Show as hex
              </MenuItem>
            )}
            {form !== "number" && (
              <MenuItem icon={Hash} disabled={!number} onSelect={() => setForm("number")}>
                Show as a number
              </MenuItem>
            )}
            <MenuItem icon={Copy} onSelect={() => copy(spelt() ?? "", "the header")}>
              Copy ({formatSize(bytes.length)})
            </MenuItem>
          </Menu>
        )}
      </td>
    </tr>
  );
}

export function Headers({
  headers,
  selection: { marks, cut },
}: {
  headers: Api["Header"][];
  selection: Selection;
}) {
  const { topic } = useMessages();
  const isCut = cut.includes("headers");
  const rules = rulesByPlace(marks, "header");
  const covered = new Set(
    topic.masks.flatMap((mask) => mask.headers.map((name) => name.toLowerCase())),
  );
  const isFindable = (name: string) =>
    marks !== undefined && !rules.has(name) && !covered.has(name.toLowerCase());
  return (
    <section aria-label="Headers" className={styles.part}>
      <div className={styles.heading}>
        <h3>Headers</h3>
        <span className={styles.facts}>
          {!isCut && (headers.length > 0 ? formatCount(headers.length) : "None")}
        </span>
      </div>
      {(headers.length > 0 || isCut) && (
        <div className={styles.body} tabIndex={0}>
          <div className={styles.notes}>
            {isCut && <Notice>This is a preview of the headers.</Notice>}
          </div>
          <Paged total={headers.length} step={50} unit="headers">
            {(shown) => (
              <table className={styles.headers}>
                <tbody>
                  {headers.slice(0, shown).map((header, index) => (
                    <Header
                      key={`${index} ${isCut}`}
                      header={header}
                      rule={rules.get(header.name)}
                      isFindable={isFindable(header.name)}
                      isCut={isCut}
                    />
                  ))}
                </tbody>
              </table>
            )}
          </Paged>
        </div>
      )}
    </section>
  );
}
