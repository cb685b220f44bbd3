import { stripVTControlCharacters, styleText } from 'node:util';
import { formatProblem, type Problem } from '../base/problem.ts';
import type { TaskStatus } from '../generated/formats.ts';
import { isTerminal, writeOut } from './standard-output.ts';

const STYLES = ['bold', 'dim', 'cyan', 'green', 'red', 'yellow'] as const;
const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
const usesColour = !NO_COLOR && (Boolean(FORCE_COLOR) || (isTerminal && TERM !== 'dumb'));

export const paint = Object.fromEntries(
  STYLES.map((style) => [
    style,
    (text: string) => (usesColour ? styleText(style, text, { validateStream: false }) : text),
  ]),
) as Record<(typeof STYLES)[number], (text: string) => string>;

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
  if (joined !== '') writeOut(`${joined}\n`);
}

/** JSON leaves the 8-bit control characters as they are, and some terminals obey them. */
export function printJson(value: unknown): void {
  const line = `${JSON.stringify(value)}\n`;
  const bytes = Buffer.from(line);
  // In UTF-8 they start with one of these bytes, which are far quicker to look for.
  if (!bytes.includes(0x7f) && !bytes.includes(0xc2)) writeOut(bytes);
  else writeOut(line.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`));
}

/** Copies a value without control characters, so that text from tasks and agents cannot drive the terminal. */
export function sanitised<T>(value: T): T {
  if (typeof value === 'string') {
    return stripVTControlCharacters(value).replace(/[^\P{Cc}\n\t]/gu, '') as T;
  }
  if (Array.isArray(value)) return value.map(sanitised) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [sanitised(key), sanitised(inner)])) as T;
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
