import { toast } from "./feedback";

/** The Clipboard API exists only on HTTPS and on loopback. */
function copyWithoutApi(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

/** Copies `text`, and says so. `what` is such as "the value". */
export function copy(text: string, what: string): void {
  const tell = (copied: boolean) =>
    toast(copied ? `Copied ${what}` : "The browser did not allow copying");
  if (!window.isSecureContext) return tell(copyWithoutApi(text));
  navigator.clipboard.writeText(text).then(
    () => tell(true),
    () => tell(copyWithoutApi(text)),
  );
}

export function download(name: string, parts: BlobPart[]): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  window.setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
