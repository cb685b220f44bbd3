import { ALL_TESTS, type Failure, find, type Reader, SEPARATOR, type Suite, take, takeAll } from './suite.ts';

const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t(?:[\d.]+s|\(cached\))| \[\w+ failed\])/;
// What a test prints may lack its line break.
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const TURN = /=== (?:RUN|PAUSE|CONT|NAME) +(\S+)$/;

/** Each package is a suite of its own. */
export const go: Reader = {
  summary: PACKAGE,
  read(lines, start, end) {
    const summary = lines[end] ?? '';
    const [, verdict, name = ''] = PACKAGE.exec(summary) ?? [];
    if (!summary.includes('coverage:')) take(lines, end);
    takeAll(lines, /^(PASS|FAIL|\? +\t.*)$/, start, end + 2);
    const panic = take(lines, find(lines, /^(panic|fatal error): /, start, end), verdict === 'FAIL' ? end : 0).join(
      '\n',
    );
    const { results, logs } = takeResults(lines, start, end);

    const parents = new Set(results.flatMap(({ test }) => parentsOf(test)));
    const explained = new Set(results.flatMap(({ test, result }) => (result === 'FAIL' ? parentsOf(test) : [])));
    const suite: Suite = { passed: [], failures: [], unnamed: 0, complete: panic === '' };
    for (const { test, result } of results) {
      const title = [name, ...test.split('/')].join(SEPARATOR);
      if (result === 'PASS' && !parents.has(test)) suite.passed.push(title);
      if (result === 'FAIL' && !explained.has(test)) {
        suite.failures.push({ name: title, message: [...(logs.get(test) ?? []), panic].join('\n') });
      }
    }
    if (verdict === 'FAIL' && suite.failures.length === 0) suite.failures.push(brokenPackage(lines, name, end, panic));
    if (verdict !== 'FAIL' && results.length === 0 && !summary.includes('[no tests to run]')) {
      suite.passed.push(name + SEPARATOR + ALL_TESTS);
    }
    return suite;
  },
};

/** With `-v`, a test's log comes before its result. Without it, the log comes after. */
function takeResults(
  lines: string[],
  start: number,
  end: number,
): { results: { test: string; result: string }[]; logs: Map<string, string[]> } {
  const results = [];
  const logs = new Map<string, string[]>();
  let log: string[] | undefined;
  for (let index = start; index < end; index++) {
    const line = lines[index] ?? '';
    const [, result, test = TURN.exec(line)?.[1]] = RESULT.exec(line) ?? [];
    if (test) {
      log = logs.get(test) ?? [];
      logs.set(test, log);
      if (result) results.push({ test, result });
    } else log?.push(line);
    if (log) take(lines, index);
  }
  return { results, logs };
}

function parentsOf(test: string): string[] {
  return [...test.matchAll(/\//g)].map(({ index }) => test.slice(0, index));
}

/** The compiler's errors may come long before the package's own line. */
function brokenPackage(lines: string[], name: string, end: number, panic: string): Failure {
  const heading = lines.findIndex((line) => line === `# ${name}` || line.endsWith(` [${name}.test]`));
  const errors = heading < 0 ? [] : take(lines, heading, find(lines, /^(?!\S+:\d+|\t)/, heading + 1, end));
  return { name, message: [...errors.slice(1), panic].join('\n'), broken: true };
}
