import {
  history,
  historyKeymap,
  insertNewline,
  insertNewlineKeepIndent,
  standardKeymap,
} from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { jsonLanguage } from "@codemirror/lang-json";
import { bracketMatching } from "@codemirror/language";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder as showPlaceholder,
} from "@codemirror/view";
import { getNonce } from "get-nonce";
import { useEffectEvent, useImperativeHandle, useLayoutEffect, useMemo, useRef } from "react";
import type { CodeEditorProps } from "./CodeEditor";
import styles from "./CodeEditor.module.css";
import { theme } from "./CodeEditorTheme";

const indenting = [bracketMatching(), keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }])];
const languages: Record<CodeEditorProps["language"], Extension> = {
  javascript: [javascriptLanguage, indenting],
  json: [jsonLanguage, indenting],
  text: [],
};

/** Typing over coloured text, Chromium would keep its colour in a style attribute, which the content security policy forbids. */
const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const selection = document.getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (
      event.inputType !== "insertText" ||
      event.data === null ||
      !range ||
      range.collapsed ||
      view.state.readOnly
    )
      return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    view.dispatch({
      changes: { from, to, insert: event.data },
      selection: { anchor: from + event.data.length },
      scrollIntoView: true,
      userEvent: "input.type",
    });
    return true;
  },
});

/** Nothing here closes brackets or trims lines, and Tab is left to move the focus. */
const basics = [
  // Otherwise CR LF and a lone CR would become LF.
  EditorState.lineSeparator.of("\n"),
  EditorView.lineWrapping,
  highlightSpecialChars(),
  lineNumbers(),
  history(),
  typingOver,
  keymap.of([
    { key: "Enter", run: insertNewline, shift: insertNewline },
    ...standardKeymap,
    ...historyKeymap,
  ]),
  theme,
];

const fromProps = new Compartment();

export default function CodeEditorView({
  ref,
  value,
  onChange,
  language,
  label,
  placeholder,
  onSubmit,
  invalid,
  autoFocus,
  "aria-describedby": describedBy,
}: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;

  const settings = useMemo(
    () => [
      languages[language],
      placeholder ? showPlaceholder(placeholder) : [],
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({
        "aria-label": label,
        "aria-invalid": String(Boolean(invalid)),
        tabindex: "0",
        ...(describedBy && { "aria-describedby": describedBy }),
      }),
    ],
    [language, placeholder, readOnly, label, invalid, describedBy],
  );

  const changed = useEffectEvent((text: string) => onChange?.(text));
  const submit = useEffectEvent(() => {
    onSubmit?.();
    return Boolean(onSubmit);
  });
  const create = useEffectEvent(() => {
    const created = new EditorView({
      parent: host.current!,
      doc: value,
      extensions: [
        EditorView.cspNonce.of(getNonce() ?? ""),
        keymap.of([{ key: "Mod-Enter", run: () => submit(), stopPropagation: true }]),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.every((each) => each.isUserEvent("props")))
            changed(state.sliceDoc());
        }),
        fromProps.of(settings),
        basics,
      ],
    });
    if (autoFocus) {
      created.dispatch({ selection: { anchor: value.length } });
      created.focus();
    }
    return created;
  });

  // Layout effects, as a later one could put back a value that the next keystroke has overtaken.
  useLayoutEffect(() => {
    const created = (view.current = create());
    return () => created.destroy();
  }, []);
  useLayoutEffect(
    () => view.current!.dispatch({ effects: fromProps.reconfigure(settings) }),
    [settings],
  );
  useLayoutEffect(() => {
    const { state } = view.current!;
    if (state.sliceDoc() !== value)
      view.current!.dispatch({
        changes: { from: 0, to: state.doc.length, insert: value },
        userEvent: "props",
      });
  }, [value]);

  useImperativeHandle(ref, () => ({
    insert: (text) => {
      view.current?.dispatch(view.current.state.replaceSelection(text));
      view.current?.focus();
    },
  }));

  return <div ref={host} className={styles.host} />;
}
