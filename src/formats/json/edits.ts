import { indentAt, ownIndent, type TextStyle } from './print.ts';
import type { Container, Member } from './scan.ts';

/** Replaces the text between two offsets. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Prints a new member for a line that starts with `indent`, or within a line. */
export type Addition = (indent: string | undefined) => string;

/** Edits that start together apply in the order given. Deletions may overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    parts.push(text.slice(copied, Math.max(copied, edit.start)), edit.text);
    copied = Math.max(copied, edit.end);
  }
  parts.push(text.slice(copied));
  return parts.join('');
}

export function insertion(offset: number, text: string): Edit {
  return { start: offset, end: offset, text };
}

/**
 * Removes members and adds others at the end. Commas stay right, and comments between members stay.
 * `spread` says whether an empty container opens out into lines.
 */
export function changeMembers(
  style: TextStyle,
  container: Container,
  removed: ReadonlySet<Member>,
  added: readonly Addition[],
  spread: boolean,
): Edit[] {
  if (removed.size === 0 && added.length === 0) return [];
  const { members } = container;
  const lastKept = members.findLast((member) => !removed.has(member));
  const trailingComma = members.at(-1)?.comma !== undefined;
  const edits = [...removed].flatMap((member) => removal(style.text, member, member.start < (lastKept?.start ?? 0)));
  if (added.length > 0) {
    if (lastKept && lastKept.comma === undefined) edits.push(insertion(lastKept.end, ','));
    edits.push(appending(style, container, added, { spread, trailingComma, follows: lastKept !== undefined }));
  } else if (lastKept?.comma !== undefined && !trailingComma) {
    edits.push({ start: lastKept.comma, end: lastKept.comma + 1, text: '' });
  }
  return edits;
}

function removal(text: string, { start, end, comma }: Member, othersFollow: boolean): Edit[] {
  const edits = comma === undefined || comma === end ? [] : [{ start: comma, end: comma + 1, text: '' }];
  const last = comma === end ? end + 1 : end;
  let next = last;
  while (text[next] === ' ' || text[next] === '\t') next++;
  const endsLine = text[next] === '\n' || text[next] === '\r';
  // The line break before the member may end a comment, so it is removed only if another line break follows.
  const takesSpaceBefore = endsLine || (!othersFollow && ownIndent(text, start) === undefined);
  if (takesSpaceBefore) return [{ start: spaceStart(text, start), end: last, text: '' }, ...edits];
  return [{ start, end: next, text: '' }, ...edits];
}

function appending(
  style: TextStyle,
  { open, close, members }: Container,
  added: readonly Addition[],
  { spread, trailingComma, follows }: { spread: boolean; trailingComma: boolean; follows: boolean },
): Edit {
  const { text, lineEnd, gap } = style;
  const last = members.at(-1);
  const tail = trailingComma ? ',' : '';
  const closesOwnLine = ownIndent(text, close) !== undefined;
  const opensOut = last === undefined && (spread || closesOwnLine);
  const indent = opensOut ? indentAt(text, open) + style.step : last && ownIndent(text, last.start);
  const afterLast = last === undefined ? open + 1 : (last.comma ?? last.end - 1) + 1;
  if (indent === undefined) {
    return insertion(afterLast, (follows ? gap : '') + added.map((print) => print(undefined)).join(`,${gap}`) + tail);
  }
  const lines = added.map((print) => lineEnd + indent + print(indent)).join(',') + tail;
  // A comment at the end of the last line stays with the member that it is about.
  if (closesOwnLine) return insertion(spaceStart(text, close), lines);
  return insertion(afterLast, opensOut ? lines + lineEnd + indentAt(text, open) : lines);
}

function spaceStart(text: string, offset: number): number {
  let start = offset;
  while (/\s/.test(text[start - 1] ?? '')) start--;
  return start;
}
