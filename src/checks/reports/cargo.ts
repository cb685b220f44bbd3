import { countOf, find, namedIfAll, type Reader, SEPARATOR, take, takeAll, takeBlocks } from './suite.ts';

const BINARY = /^ +Running (?:unittests )?(.+) \(.*[\\/](.+)-[\da-f]{16}(?:\.exe)?\)$/;
// With `--nocapture`, what a test prints comes between its name and its result.
const TEST = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored)?/;
const DOCTEST_LINE = /( -)? \(line \d+\)$/;
const CRASH = /^ +process didn't exit successfully: `.*[\\/]deps[\\/]/;

/** Each test binary is a suite of its own, and so are a crate's doctests. */
export const cargo: Reader = {
  summary: new RegExp(`^test result: (ok|FAILED)\\. \\d+ passed; |${CRASH.source}`),
  read(lines, start, end) {
    const [summary = ''] = take(lines, end);
    const [, source, crate] = takeAll(lines, BINARY, start, end).at(-1) ?? [];
    const binary = crate && `${crate} (${source})`;
    if (CRASH.test(summary)) {
      const failure = { name: binary ?? 'a test binary', message: take(lines, start, end).concat(summary).join('\n') };
      return { passed: [], failures: [{ ...failure, broken: true }], unnamed: 0, complete: false };
    }
    const nameOf = (test: string): string =>
      DOCTEST_LINE.test(test) || !binary ? test.replace(DOCTEST_LINE, '') : binary + SEPARATOR + test;

    const block = { heading: /^---- (.*) stdout ----$/, stop: /^(failures|successes):$/ };
    const messages = new Map(takeBlocks(lines, block, start, end).map(({ title, message }) => [title, message]));
    const list = lines.lastIndexOf('failures:', end);
    const failed = list < start ? [] : takeAll(lines, /^ {4}(.+)/, list, end).map(([, test = '']) => test);
    const isFailed = new Set(failed);
    const names = takeAll(lines, TEST, start, end).flatMap(([, test = '', ignored]) =>
      ignored || isFailed.has(test) ? [] : nameOf(test),
    );
    takeAll(lines, /^(running \d+ tests?|failures:|[.iF]+( \d+\/\d+)?| +Doc-tests .*)$/, start, end);

    // Without `--no-fail-fast`, Cargo runs no binary after one that fails. Doctests come last.
    const stopped =
      lines[end + 2]?.startsWith('error: test failed') &&
      find(lines, /^error: \d+ targets? failed/, end) === lines.length;
    return {
      ...namedIfAll(names, countOf(summary, 'passed')),
      failures: failed.map((test) => ({ name: nameOf(test), message: messages.get(test) ?? '' })),
      complete: !stopped && failed.length === countOf(summary, 'failed'),
    };
  },
};
