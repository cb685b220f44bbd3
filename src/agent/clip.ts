/**
 * Cuts `text` to about `most` characters. It keeps the start and a little more of the end, where the verdict usually
 * is.
 */
export function clip(text: string, most: number): string {
  if (text.length <= most) return wellFormed(text);
  const head = Math.floor(most * 0.4);
  return wellFormed(`${text.slice(0, head)}\n[… the middle is left out …]\n${text.slice(head - most)}`);
}

/** The start of `text`, for a line of its own. */
export function shorten(text: string, most: number): string {
  return text.length <= most ? text : wellFormed(`${text.slice(0, most)}…`);
}

/** A cut may split a surrogate pair, and the API rejects a request that holds half of one. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
