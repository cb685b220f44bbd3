import { find, oncePerName, type Reader, SEPARATOR, take, takeAll, takeBlocks, testsAmong } from './suite.ts';

// Before Python 3.11, a test with a failing subtest does not end its line.
const START = /(?<=^|\.\.\. )([\w.]+ \([\w.]+\))(?= \.\.\. |$)/gm;
const BLOCK = { heading: /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([\w.]+\))/, stop: /^={70}$/ };
const FIXTURE = /^(setUp|tearDown)(Class|Module) /;
const NOT_LOADED = 'unittest.loader._FailedTest';

export const unittest: Reader = {
  summary: /^Ran \d+ tests? in [\d.]+s$/,
  read(lines, start, end) {
    const ran = Number(/\d+/.exec(take(lines, end)[0] ?? ''));
    const verdict = takeAll(lines, /^(OK|FAILED)( \(.*\))?$/, end, end + 3)[0]?.[0] ?? '';
    const count = (word: string): number => Number(new RegExp(`(?:\\(|, )${word}=(\\d+)`).exec(verdict)?.[1] ?? 0);
    const listStart = find(lines, BLOCK.heading, start, end);
    takeAll(lines, /^-{70}$/, start, end);
    const blocks = takeBlocks(lines, BLOCK, listStart, end);
    const failures = oncePerName(
      blocks.map(({ title, message }) => ({
        name: nameOf(title),
        message,
        broken: FIXTURE.test(title) || title.includes(NOT_LOADED),
      })),
    );

    // The text alternates between a test's title and what follows it, which may include what the test printed.
    const [, ...parts] = lines.slice(start, listStart).join('\n').split(START);
    const started = parts.flatMap((title, index) =>
      index % 2 === 0 && !FIXTURE.test(title) ? { name: nameOf(title), result: parts[index + 1] ?? '' } : [],
    );
    takeAll(lines, /\.\.\. |^[\w.]+ \([\w.]+\)$|^(ok|[.sxuEF]+|={70})$/, start, end);

    const isFailed = new Set(failures.map(({ name }) => name));
    const complete = blocks.length >= count('failures') + count('errors');
    if (started.length === ran) {
      const passes = started.filter(({ name, result }) => !isFailed.has(name) && !isSkipped(result));
      return { passed: passes.map(({ name }) => name), unnamed: 0, failures, complete };
    }
    const notLoaded = blocks.filter(({ title }) => title.includes(NOT_LOADED)).length;
    const others = testsAmong(failures).length + notLoaded + count('skipped') + count('expected failures');
    return { passed: [], unnamed: Math.max(0, ran - others), failures, complete };
  },
};

function isSkipped(result: string): boolean {
  return /(^|\.\.\. )(skipped ['"]|expected failure$|unexpected success$)/m.test(result);
}

/** From Python 3.11 on, the part in brackets ends with the method's name too. */
function nameOf(title: string): string {
  const [method = '', owner = ''] = title.slice(0, -1).split(' (');
  if (owner.startsWith(NOT_LOADED)) return method;
  return (owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner) + SEPARATOR + method;
}
