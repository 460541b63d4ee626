import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const look = EditorView.theme({
  "&": { height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { overflow: "auto", fontFamily: "var(--mono)", lineHeight: "1.6" },
  "& .cm-content": { padding: "6px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 9px" },
  "& .cm-gutters": { border: "none", background: "none", color: "var(--text-soft)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "28px", padding: "0 2px 0 8px" },
  ".cm-placeholder": { color: "var(--text-soft)" },
  "& .cm-specialChar": { color: "var(--danger)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--accent-tint)" },
  "&.cm-focused .cm-nonmatchingBracket": { background: "var(--danger-tint)" },
});

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--syntax-name)" },
  { tag: [tags.string, tags.regexp], color: "var(--syntax-string)" },
  { tag: tags.number, color: "var(--syntax-number)" },
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--syntax-keyword)" },
  { tag: tags.comment, color: "var(--text-soft)" },
]);

export const theme = [look, syntaxHighlighting(colours)];
