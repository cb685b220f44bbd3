import { stripVTControlCharacters } from 'node:util';
import colors from 'picocolors';
import { formatProblem, type Problem } from '../core/problem.ts';
import type { TaskStatus } from '../generated/formats.ts';

export const paint = colors.createColors(
  !process.env.NO_COLOR && (Boolean(process.env.FORCE_COLOR) || (process.stdout.isTTY && process.env.TERM !== 'dumb')),
);

/** A status is never shown by colour alone. */
const MARKS: Record<TaskStatus, [mark: string, colour: (text: string) => string]> = {
  Pending: ['○', paint.dim],
  'In Progress': ['▸', paint.cyan],
  Implemented: ['◆', paint.cyan],
  Done: ['✓', paint.green],
  Validated: ['✓', paint.green],
  Failed: ['✗', paint.red],
  Error: ['✗', paint.red],
  Blocked: ['?', paint.yellow],
  Cancelled: ['–', paint.dim],
};

export function print(text: string | readonly string[]): void {
  const joined = typeof text === 'string' ? text : text.join('\n');
  if (joined !== '') process.stdout.write(`${joined}\n`);
}

/** JSON leaves the 8-bit control characters as they are, and some terminals obey them. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`));
}

/** A copy whose strings cannot move the cursor or recolour the terminal: tasks and agents write what they like. */
export function harmless<T>(value: T): T {
  if (typeof value === 'string') {
    return stripVTControlCharacters(value).replace(/[^\P{Cc}\n\t]/gu, '') as T;
  }
  if (Array.isArray(value)) return value.map(harmless) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [harmless(key), harmless(inner)])) as T;
}

export function mark(status: TaskStatus): string {
  const [symbol, colour] = MARKS[status];
  return colour(symbol);
}

export function statusLabel(status: TaskStatus, width = 0): string {
  return MARKS[status][1](`${MARKS[status][0]} ${status.padEnd(width)}`);
}

export function problemLines(problems: readonly Problem[]): string[] {
  return problems.map((problem) => {
    const label = problem.severity === 'error' ? paint.red('error') : paint.yellow('warning');
    return `${label}  ${formatProblem(problem).replaceAll('\n', '\n  ')}`;
  });
}

export function indent(text: string, by = '  '): string {
  return text.trim().replace(/^(?=.)/gm, by);
}
