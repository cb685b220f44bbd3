import type { Parser, Result } from 'tap-parser';
import { type Failure, find, SEPARATOR, type Suite, take } from './suite.ts';

const VERSION = /^TAP version \d+\s*$/;
const PLAN = /^1\.\.\d+/;
const SYNTAX =
  /^\s*(TAP version \d|(not )?ok( |$)(?! *\t)|1\.\.\d|# Subtest\b)|^# (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +[\d.]+$/;
// Lines that start with "ok" are not TAP by themselves: `go test` prints them, with a tab.
const GO_PACKAGE = /^ok +\t/;
const MOST_COMMENTS = 30;

/** Reads each stream of TAP, since one command may run several suites. It leaves the comments, less their `#`. */
export async function readTap(lines: string[]): Promise<Suite[]> {
  const starts = lines.flatMap((line, index) => (VERSION.test(line) ? index : []));
  if (find(lines, PLAN, 0, starts[0]) < (starts[0] ?? lines.length)) starts.unshift(0);
  if (starts.length === 0) return [];
  const { Parser } = await import('tap-parser');
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? lines.length;
    const stream = lines.slice(start, end).filter((line) => !GO_PACKAGE.test(line));
    const parser = new Parser();
    const suite = collectPoints(parser);
    parser.end(`${stream.join('\n')}\n`);
    const points = stream.filter((line) => /^(not )?ok\b/.test(line)).length;
    const planned = parser.planEnd - parser.planStart + 1;
    takeSyntax(lines, start, end);
    return { ...suite, complete: !parser.bailedOut && parser.planStart >= 0 && planned === points };
  });
}

/** The lists fill as the parser reads. Subtests come first, and then the point that names their group. */
function collectPoints(parser: Parser): Suite {
  const suite: Suite = { passed: [], failures: [], unnamed: 0, complete: true };
  let subtests: Suite | undefined;
  let comments: string[] = [];
  parser.on('child', (child: Parser) => {
    subtests = collectPoints(child);
  });
  parser.on('comment', (comment: string) => {
    if (!comment.startsWith('# Subtest')) comments.push(comment.replace(/^# ?/, '').trimEnd());
  });
  parser.on('assert', (point: Result) => {
    const [group, printed] = [subtests, comments.slice(-MOST_COMMENTS)];
    [subtests, comments] = [undefined, []];
    if (point.skip || point.todo) return;
    const prefix = point.name ? point.name + SEPARATOR : '';
    for (const name of group?.passed ?? []) suite.passed.push(prefix + name);
    for (const failure of group?.failures ?? []) suite.failures.push({ ...failure, name: prefix + failure.name });
    suite.unnamed += group?.unnamed ?? 0;
    if (!point.ok && !group?.failures.length) suite.failures.push(failureOf(point, printed));
    if (!point.ok || group || point.diag?.type === 'suite') return;
    // A number is no name, as it shifts when a test is added.
    if (point.name) suite.passed.push(point.name);
    else suite.unnamed++;
  });
  return suite;
}

function failureOf({ name, id, diag }: Result, printed: readonly string[]): Failure {
  const { error, message, expected, actual, stack, location, at, exitCode, type }: Record<string, unknown> = diag ?? {};
  const title = name || `test ${id}`;
  // node:test reports a file that crashes as a test of that name, after what the file printed.
  if (exitCode !== undefined) return { name: title, message: printed.join('\n'), broken: true };
  const said = error ?? message;
  const values = Object.entries({ expected, actual }).filter(([, value]) => value !== undefined);
  const places = [stack, location, at].find((place) => typeof place === 'string')?.split('\n') ?? [];
  const lines = [
    ...(typeof said === 'string' ? [said] : values.map(([key, value]) => `${key}: ${JSON.stringify(value)}`)),
    ...places.map((place) => `    at ${place.trim().replace(/^at /, '')}`),
  ];
  return { name: title, message: lines.join('\n'), broken: type === 'suite' };
}

function takeSyntax(lines: string[], start: number, end: number): void {
  for (let index = start; index < end; index++) {
    const line = lines[index] ?? '';
    if (!SYNTAX.test(line)) {
      lines[index] = line.replace(/^# (?!\S+ \[\S+\]$)/, '');
      continue;
    }
    const indent = /^( +)---$/.exec(lines[index + 1] ?? '')?.[1];
    const close = indent ? find(lines, new RegExp(`^${indent}\\.\\.\\.$`), index, end) : end;
    take(lines, index, close < end ? close + 1 : index + 1);
  }
}
