import type { Problem, ValueProblem } from '../base/problem.ts';

const MOST_PROBLEMS = 20;

/** A problem that a reader found. It is an error unless `severity` says otherwise. */
export interface ReaderProblem extends ValueProblem {
  severity?: Problem['severity'];
  /** Point at the key instead of its value. */
  atKey?: boolean;
}

export type Wording = Pick<ReaderProblem, 'message' | 'remedy' | 'severity'>;

/** Gives the problem at an offset of one file's text. */
export type Placer = (offset: number, wording: Wording) => Problem;

export function placerOf(file: string, text: string): Placer {
  let lineStarts: number[] | undefined;
  return (offset, { message, remedy, severity = 'error' }) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const index = lastAtOrBefore(lineStarts, offset);
    const place = { file, line: index + 1, column: offset - (lineStarts[index] ?? 0) + 1 };
    return { severity, ...place, message, ...(remedy === undefined ? {} : { remedy }) };
  };
}

/** Locates the first few problems, in the file's order, and counts the rest. */
export function located(found: readonly ReaderProblem[], locate: (problem: ReaderProblem) => Problem): Problem[] {
  const problems = found.slice(0, MOST_PROBLEMS).map((problem) => locate(problem));
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
  const next = found[MOST_PROBLEMS];
  if (next === undefined) return problems;
  const message = `The list stops here, with ${found.length - MOST_PROBLEMS} more to come.`;
  return [...problems, locate({ ...next, message, remedy: 'Fix those above, and run `taskbus check`.' })];
}

/** Reports git conflict markers in the text, if it has any. */
export function conflictIn(text: string, place: Placer): Problem | undefined {
  const offset = text.search(/^(?:<{7}|>{7})(?: |$)/m);
  if (offset < 0) return undefined;
  return place(offset, {
    message: 'The file holds git conflict markers.',
    remedy: 'Keep one side of each conflict and delete the marker lines. `taskbus check --fix` can merge the plan.',
  });
}

function lastAtOrBefore(sorted: readonly number[], offset: number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((sorted[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
