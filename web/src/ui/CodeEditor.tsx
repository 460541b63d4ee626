import { lazy, type Ref, Suspense } from "react";
import styles from "./CodeEditor.module.css";

export interface CodeEditorHandle {
  /** Types `text` over the selection, and takes the focus. */
  insert: (text: string) => void;
}

export interface CodeEditorProps {
  ref?: Ref<CodeEditorHandle>;
  /** Kept exactly, line ends and trailing white space included. */
  value: string;
  /** Without it, the text is read only. */
  onChange?: (value: string) => void;
  language: "javascript" | "json" | "text";
  label: string;
  placeholder?: string;
  /** Ctrl-Enter, or Cmd-Enter on a Mac. */
  onSubmit?: () => void;
  invalid?: boolean;
  autoFocus?: boolean;
  /** Pixels, or any CSS length. */
  height: number | string;
  "aria-describedby"?: string;
}

const View = lazy(() => import("./CodeEditorView"));

/** CodeMirror, which is loaded when first shown. */
export function CodeEditor(props: CodeEditorProps) {
  return (
    <div
      className={styles.frame}
      style={{ height: props.height }}
      data-invalid={props.invalid}
      data-read-only={!props.onChange}
    >
      <Suspense>
        <View {...props} />
      </Suspense>
    </div>
  );
}
