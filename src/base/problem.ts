import { distance } from 'fastest-levenshtein';

/** Something wrong with what a user or an agent wrote: the place, the cause and the next step. */
export interface Problem {
  severity: 'error' | 'warning';
  /** Relative to the project, with forward slashes. */
  file?: string;
  /** From 1. */
  line?: number;
  column?: number;
  message: string;
  remedy?: string;
}

/** The one shape in which a function returns a value, or the problems that a user must fix. */
export type Parsed<T> = { ok: true; value: T; warnings: Problem[] } | { ok: false; problems: Problem[] };

/** Keys and list indexes that lead from a document's root to a value, in canonical spelling. */
export type ValuePath = readonly (string | number)[];

/** A problem in a parsed value, which has not been located in a file yet. */
export interface ValueProblem {
  path: ValuePath;
  message: string;
  remedy?: string;
}

/** Bad usage or an unusable file. Nothing was changed, and the command line exits with 2. */
export class TaskbusError extends Error {
  override readonly name = 'TaskbusError';
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.problems = problems;
  }
}

export function refusal(message: string, remedy?: string): TaskbusError {
  return new TaskbusError([{ severity: 'error', message, remedy }]);
}

export function accepted<T>(value: T, warnings: Problem[] = []): Parsed<T> {
  return { ok: true, value, warnings };
}

export function refused(...problems: Problem[]): { ok: false; problems: Problem[] } {
  return { ok: false, problems };
}

export function problemsOf(parsed: Parsed<unknown>): Problem[] {
  return parsed.ok ? parsed.warnings : parsed.problems;
}

export function valueOrThrow<T>(parsed: Parsed<T>): T {
  if (parsed.ok) return parsed.value;
  throw new TaskbusError(parsed.problems);
}

export function formatProblem({ file, line, column, message, remedy }: Problem): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(':');
  return `${place ? `${place}  ` : ''}${message}${remedy ? `\n${remedy}` : ''}`;
}

/** The candidate that `word` is most likely a misspelling of, if any is near enough. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const apart = distance(typed, candidate.toLowerCase());
    if (apart < bestDistance && apart < typed.length) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const match = nearest(word, candidates);
  return match === undefined ? undefined : `Did you mean ${match}?`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
