import {
  countOf,
  type Failure,
  find,
  namedIfAll,
  oncePerName,
  type Reader,
  take,
  takeAll,
  takeBlocks,
  testsAmong,
} from './suite.ts';

const PASS = /^ ✓ (.* > .*?)(?: \d+ms| \((?:retry|repeat) x\d+\)| \d+ MB heap used)*$/;
const RESULT = /^ +[✓×↓□] |^ ❯ .* \(\d+ tests?\b|^ +RUN +v\d|^ +Test Files |^⎯+( Failed .*|\[\d+\/\d+\])?⎯+$/;
const BLOCK = { heading: /^ FAIL +(.*?)(?: \[ .* \])?$/, stop: /^⎯|^ +Test Files / };

export const vitest: Reader = {
  summary: /^ +Tests {2}(\d+ [a-z].* \(\d+\)|no tests)$/,
  read(lines, start, end) {
    const [summary = ''] = take(lines, end);
    takeAll(lines, /^ +(Errors|Start at|Duration) {2}/, end, end + 5);
    const tests = find(lines, /^⎯+ Failed Tests /, start, end);
    const unhandled = find(lines, /^⎯+ Unhandled Errors /, start, end);
    const failures = oncePerName([
      ...takeFailures(lines, start, Math.min(tests, unhandled)).map((failure) => ({ ...failure, broken: true })),
      ...takeFailures(lines, tests, unhandled),
    ]);
    if (unhandled < end) {
      const message = take(lines, unhandled, find(lines, /^ +Test Files /, unhandled, end)).join('\n');
      failures.push({ name: 'unhandled errors', message, broken: true });
    }
    const names = takeAll(lines, PASS, start, end).map(([, name = '']) => name);
    takeBlocks(lines, { heading: /^ +→ /, stop: RESULT }, start, end);
    takeAll(lines, RESULT, start, end);

    const counts = ['passed', 'expected fail', 'failed', 'skipped', 'todo'].map((word) => countOf(summary, word));
    const [passed = 0, expected = 0, failed = 0] = counts;
    const isAll = counts.reduce((sum, count) => sum + count) === Number(/\((\d+)\)$/.exec(summary)?.[1]);
    return {
      ...namedIfAll(names, passed + expected),
      failures,
      complete: isAll && testsAmong(failures).length === failed,
    };
  },
};

/** Tests that fail with the same error are listed together above it. */
function takeFailures(lines: string[], start: number, end: number): Failure[] {
  const blocks = takeBlocks(lines, BLOCK, start, end);
  return blocks.map(({ title, message }, index) => ({
    name: title,
    message: message || (blocks.slice(index).find((block) => block.message)?.message ?? ''),
  }));
}
