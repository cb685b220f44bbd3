export interface Section {
  title?: string;
  text: string;
  /** The section's relative share of the space when not all sections fit. */
  weight: number;
  /** A hint that is printed at the cut, such as where to read the rest. */
  rest?: string;
}

/** Joins the sections within `mostBytes`. Short ones stay whole; the long ones share what is left, by weight. */
export function fit(sections: readonly Section[], mostBytes: number): string {
  const shown = sections.filter(({ text }) => text.trim() !== '');
  const heading = ({ title }: Section): string => (title === undefined ? '' : `# ${title}\n\n`);
  const size = (section: Section): number => Buffer.byteLength(section.text.trim());
  let room = mostBytes - shown.reduce((sum, section) => sum + Buffer.byteLength(heading(section)) + 2, 0);
  let weights = shown.reduce((sum, { weight }) => sum + weight, 0);
  const allowed = new Map<Section, number>();
  for (const section of shown.toSorted((a, b) => size(a) / a.weight - size(b) / b.weight)) {
    const bytes = Math.min(size(section), Math.floor((room * section.weight) / weights));
    allowed.set(section, bytes);
    room -= bytes;
    weights -= section.weight;
  }
  const body = (section: Section): string => shorten(section.text.trim(), allowed.get(section) ?? 0, section.rest);
  return `${shown.map((section) => heading(section) + body(section)).join('\n\n')}\n`;
}

/** Leaves the middle out: the start says what a text is, and the end of a log says what went wrong. */
export function shorten(text: string, mostBytes: number, rest = ''): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= mostBytes) return text;
  const gap = `\n[… some is left out here for room.${rest && ` ${rest}`}]\n`;
  const half = Math.floor((mostBytes - Buffer.byteLength(gap)) / 2);
  if (half <= 0) return '';
  const start = bytes
    .subarray(0, half)
    .toString()
    .replace(/\uFFFD+$/, '');
  return (
    start +
    gap +
    bytes
      .subarray(-half)
      .toString()
      .replace(/^\uFFFD+/, '')
  );
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item.trim().replaceAll('\n', '\n  ')}`).join('\n');
}

/** A labelled part of a section, or nothing if it has no text. */
export function part(label: string, text: string | undefined): string[] {
  return text?.trim() ? [`${label}\n${text.trim()}`] : [];
}

export function fenced(text: string): string {
  // The fence is longer than any in the text, which could otherwise close it.
  const fence = '`'.repeat((text.match(/`{3,}/g) ?? []).reduce((length, run) => Math.max(length, run.length + 2), 3));
  return `${fence}\n${text.trim()}\n${fence}`;
}
