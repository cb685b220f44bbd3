import { diffArrays } from 'diff';
import { distance } from 'fastest-levenshtein';
import type { Size } from './rework.ts';

/** Past this many changed words a text is rewritten, and comparing further would only take long. */
const MOST_EDITS = 2000;
const MAJOR_SHARE = 0.3;

/** A text, and the part of it that says what must hold. */
export interface Wording {
  text: string;
  demands?: string;
}

/** `patch`: spelling, case or punctuation alone. `major`: a demand, or over 30% of the words, taken back. */
export function sizeOfChange(before: Wording, after: Wording): Size {
  const all = wordChanges(before.text, after.text);
  if (all.added + all.removed === 0) return 'patch';
  const isTakenBack = wordChanges(before.demands ?? '', after.demands ?? '').removed > 0;
  return isTakenBack || all.removed > MAJOR_SHARE * wordsOf(before.text).length ? 'major' : 'minor';
}

function wordChanges(before: string, after: string): { added: number; removed: number } {
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  const parts = diffArrays(old, fresh, { comparator: isSameWord, maxEditLength: MOST_EDITS });
  const count = (side: 'added' | 'removed'): number =>
    (parts ?? []).reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
  return parts ? { added: count('added'), removed: count('removed') } : { added: fresh.length, removed: old.length };
}

/** A one-letter change is a typo in a long word, but changes the meaning of a short word or a number. */
function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  const isLong = Math.min(a.length, b.length) >= 5 && !/\d/.test(a + b);
  return isLong && (distance(a, b) <= 1 || [...a].sort().join('') === [...b].sort().join(''));
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+|[<>=+*/%]/gu) ?? [];
}
