/** A control character's code, such as ‹1B›. */
export function spelled(char: string): string {
  return `‹${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}›`;
}

/** Spells out the control characters that would be unseen, or would reorder the text around them. */
export function visible(text: string): string {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, spelled);
}

/** At most `most` characters of `text`, made visible, and an ellipsis if there are more. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${visible(text.slice(0, most).toWellFormed())}…` : visible(text);
}
