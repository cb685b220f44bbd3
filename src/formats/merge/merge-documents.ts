import { diffLines } from 'diff';
import { valueOrThrow } from '../../base/problem.ts';
import { idKey } from '../../core/plan/ids.ts';
import type { Overview } from '../../generated/formats.ts';
import { encode } from '../encoding.ts';
import { applyEdits, type Edit, insertion } from '../json/edits.ts';
import { indentAt, ownIndent, styleOf } from '../json/print.ts';
import { type Container, containerAt, type Member } from '../json/scan.ts';
import { type OverviewDocument, parseOverview, spliceOverview } from '../overview/document.ts';
import type { Merged, Versions } from './merge-fields.ts';

type Documents = Versions<OverviewDocument>;

/** A comment, and the value that it is attached to, by a path that also works in another version of the file. */
interface Comment {
  text: string;
  start: number;
  /** Keys and list positions from the root. A task goes by its id. */
  path: string[];
  /** On a line above that value, on its line, or at the end of what it holds. */
  place: 'above' | 'beside' | 'inside';
}

const COMMENT = /\/\/[^\r\n]*|\/\*.*?\*\//gs;

/** Prints `merged` as one side's text with the other's changes spliced in, and markers around conflicts. */
export function mergedBytes(documents: Documents, merged: Merged<Overview>): Buffer {
  const { base, ours, theirs } = documents;
  // A splice keeps its text's layout and order of tasks, so it starts from the side that changed those.
  const [start, other] = rearranged(base, theirs) && !rearranged(base, ours) ? [theirs, ours] : [ours, theirs];
  const printed = (plan: Overview) => withComments(spliceOverview(start, plan), base, start, other);
  const ourWay = printed(merged.ours);
  return merged.conflicts.length === 0 ? ourWay.bytes : withMarkers(ourWay, printed(merged.theirs));
}

function rearranged(base: OverviewDocument, side: OverviewDocument): boolean {
  const positions = new Map(base.overview.tasks.map((task, index) => [idKey(task.taskId), index]));
  const order = side.overview.tasks.flatMap((task) => positions.get(idKey(task.taskId)) ?? []);
  return side.layout !== base.layout || order.some((position, index) => position < (order[index - 1] ?? 0));
}

/** Adds the comments that either side wrote and `spliced` lacks, and drops those that the other side deleted. */
function withComments(
  spliced: OverviewDocument,
  base: OverviewDocument,
  start: OverviewDocument,
  other: OverviewDocument,
): OverviewDocument {
  const [present, inBase, inOther] = [commentsOf(spliced), commentsOf(base), commentsOf(other)];
  const written = unpaired(commentsOf(start), inBase);
  const added = [...written, ...unpaired(unpaired(inOther, inBase), written, [placeAndText])];
  const missing = unpaired(added, unpaired(present, inBase));
  const surviving = new Set(unpaired(present, unpaired(inBase, inOther), [placeAndText]));
  const edits = [
    ...missing.map((comment) => commentInsertion(spliced, comment)),
    ...present.filter((comment) => !surviving.has(comment)).map((comment) => commentRemoval(spliced, comment)),
  ];
  if (edits.length === 0) return spliced;
  const bytes = bytesLike(applyEdits(spliced.text.source.text, edits), spliced, other);
  return valueOrThrow(parseOverview(bytes, { skipGraph: true }));
}

/** Lists the comments that have no match among `others`. By default, a comment that only moved is a match. */
function unpaired(comments: Comment[], others: Comment[], keys = [placeAndText, textOf]): Comment[] {
  let [left, spare] = [comments, others];
  for (const keyOf of keys) {
    const waiting = new Map<string, Comment[]>();
    for (const other of spare) waiting.set(keyOf(other), [...(waiting.get(keyOf(other)) ?? []), other]);
    left = left.filter((comment) => waiting.get(keyOf(comment))?.pop() === undefined);
    spare = [...waiting.values()].flat();
  }
  return left;
}

function placeAndText(comment: Comment): string {
  return JSON.stringify([comment.path, comment.place, textOf(comment)]);
}

function textOf({ text }: Comment): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The two texts differ only where the plans disagree, so their differences are the conflicts. */
function withMarkers(ourWay: OverviewDocument, theirWay: OverviewDocument): Buffer {
  const { text, lineEnd } = styleOf(ourWay.text.source);
  const parts: string[] = [];
  let [ours, theirs] = ['', ''];
  const line = (words: string): string => (words === '' || /[\r\n]$/.test(words) ? words : words + lineEnd);
  const endConflict = (): void => {
    if (ours || theirs) parts.push(...['<<<<<<< ours', ours, '=======', theirs, '>>>>>>> theirs'].map(line));
    [ours, theirs] = ['', ''];
  };
  for (const { added, removed, value } of diffLines(text, theirWay.text.source.text)) {
    if (removed) ours += value;
    else if (added) theirs += value;
    else {
      endConflict();
      parts.push(value);
    }
  }
  endConflict();
  return bytesLike(parts.join(''), ourWay, theirWay);
}

/** Windows-1252 cannot hold every character of a text in another encoding. */
function bytesLike(text: string, model: OverviewDocument, contributor: OverviewDocument): Buffer {
  const { encoding } = model.text.source;
  const tooNarrow = encoding.name === 'windows-1252' && contributor.text.source.encoding.name !== encoding.name;
  return tooNarrow ? Buffer.from(text) : encode({ text, encoding });
}

function commentsOf(document: OverviewDocument): Comment[] {
  const { text } = document.text.source;
  const found: Comment[] = [];
  const collect = (from: number, to: number, about: (start: number) => Pick<Comment, 'path' | 'place'>): void => {
    for (const match of text.slice(from, to).matchAll(COMMENT)) {
      found.push({ text: match[0], start: from + match.index, ...about(from + match.index) });
    }
  };
  const walk = (container: Container, path: string[]): void => {
    let previous: { end: number; path: string[] } | undefined;
    const collectUpTo = (end: number, otherwise: Pick<Comment, 'path' | 'place'>): void =>
      collect(previous?.end ?? container.open, end, (start) =>
        previous && !/[\r\n]/.test(text.slice(previous.end, start))
          ? { path: previous.path, place: 'beside' }
          : otherwise,
      );
    for (const [name, member] of namedMembers(document, container)) {
      const inner = [...path, name];
      collectUpTo(member.start, { path: inner, place: 'above' });
      collect(member.keyEnd, member.valueStart, () => ({ path: inner, place: 'above' }));
      if (/^[[{].*?\/[/*]/s.test(text.slice(member.valueStart, member.end))) {
        walk(containerAt(text, member.valueStart), inner);
      }
      previous = { end: member.end, path: inner };
    }
    collectUpTo(container.close, { path, place: 'inside' });
  };
  const { root } = document.text;
  collect(0, root.open, () => ({ path: [], place: 'above' }));
  walk(root, []);
  collect(root.close, text.length, () => ({ path: [], place: 'beside' }));
  return found;
}

/** Inserts a comment beside its value, or at the end of the nearest ancestor that the document still has. */
function commentInsertion(document: OverviewDocument, comment: Comment): Edit {
  const { text, lineEnd, step } = styleOf(document.text.source);
  const words = comment.text.replace(/\r\n?|\n/g, lineEnd);
  const atEndOf = ({ close }: Container): Edit =>
    insertion(close, `${ownIndent(text, close) === undefined ? ' ' : step}${words}${lineEnd}${indentAt(text, close)}`);

  let container: Container | undefined = document.text.root;
  let span = { start: container.open, end: container.close + 1 };
  for (const name of comment.path) {
    if (container === undefined) break;
    const member: Member | undefined = namedMembers(document, container).get(name);
    if (member === undefined) return atEndOf(container);
    span = member;
    if (member.valueStart === document.text.tasks.open) container = document.text.tasks;
    else container = /[[{]/.test(text[member.valueStart] ?? '') ? containerAt(text, member.valueStart) : undefined;
  }
  if (comment.place === 'inside' && container) return atEndOf(container);
  const rest = /^[ \t]*,?(?=[ \t]*(?:[\r\n]|$))/.exec(text.slice(span.end));
  if (comment.place === 'beside' && rest) return insertion(span.end + rest[0].length, ` ${words}`);
  return insertion(span.start, `${words}${lineEnd}${indentAt(text, span.start)}`);
}

/** Takes a comment out, and its line if it had one to itself. */
function commentRemoval(document: OverviewDocument, { start, text: words }: Comment): Edit {
  const { text } = document.text.source;
  const end = start + words.length;
  const indent = ownIndent(text, start);
  const lineEnd = /^[ \t]*(?:\r\n?|\n)/.exec(text.slice(end))?.[0];
  if (indent !== undefined && lineEnd) return { start: start - indent.length, end: end + lineEnd.length, text: '' };
  return { start: text[start - 1] === ' ' ? start - 1 : start, end, text: '' };
}

function namedMembers({ text, overview }: OverviewDocument, { open, members }: Container): Map<string, Member> {
  const nameOf = ({ key, valueStart }: Member, index: number): string => {
    if (open === text.tasks.open) return idKey(overview.tasks[index]?.taskId ?? '');
    return valueStart === text.tasks.open ? 'tasks' : key || String(index);
  };
  return new Map(members.map((member, index) => [nameOf(member, index), member]));
}
