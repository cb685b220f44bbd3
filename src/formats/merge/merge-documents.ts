import { diffLines } from 'diff';
import { valueOrThrow } from '../../base/problem.ts';
import { idKey } from '../../core/plan/ids.ts';
import type { Overview } from '../../generated/formats.ts';
import { encode } from '../encoding.ts';
import { applyEdits } from '../json/edits.ts';
import { styleOf } from '../json/print.ts';
import { type OverviewDocument, parseOverview, spliceOverview } from '../overview/document.ts';
import { type Comment, commentInsertion, commentRemoval, commentsOf } from './comments.ts';
import type { Merged, Versions } from './merge-fields.ts';

type Documents = Versions<OverviewDocument>;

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
