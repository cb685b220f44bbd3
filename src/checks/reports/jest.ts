import {
  countOf,
  type Failure,
  find,
  namedIfAll,
  Outline,
  oncePerName,
  type Reader,
  SEPARATOR,
  take,
  takeAll,
  takeBlocks,
  testsAmong,
} from './suite.ts';

const FILE = /^ ?(?:PASS|FAIL) +(\S.*?)(?: \([\d.]+ m?s(?:, .*)?\)| \(\d+ MB heap size\))?$/;
const TEST = /^( +)(?:([✓√])|[✕×○✎]) (.*?)(?: \([\d.]+ m?s\))?$/;
const BLOCK = { heading: /^ {2}● (.*)/, stop: /^ {0,2}\S/ };
const NOT_LOADED = 'Test suite failed to run';

export const jest: Reader = {
  summary: /^Tests: +(\d+ \w+, )*\d+ total$/,
  read(lines, start, end) {
    const files = takeAll(lines, /^Test Suites: .*/, start, end)[0]?.[0] ?? '';
    const [summary = ''] = take(lines, end);
    takeAll(lines, /^(Snapshots:|Time:|Ran all test suites)/, end, end + 4);
    // A long run prints its failures a second time.
    const repeat = find(lines, /^Summary of all failing tests$/, start, end);
    take(lines, repeat, end);

    const names: string[] = [];
    const found: Failure[] = [];
    for (let index = find(lines, FILE, start, repeat); index < repeat; index = find(lines, FILE, index, repeat)) {
      const file = FILE.exec(take(lines, index)[0] ?? '')?.[1] ?? '';
      const next = find(lines, FILE, index, repeat);
      const tree = take(lines, index + 1, find(lines, /^(?! {2})|^ {2}●/, index + 1, next));
      for (const name of passesIn(tree)) names.push(file + SEPARATOR + name);
      for (const { title, message } of takeBlocks(lines, BLOCK, index, next)) {
        if (title === NOT_LOADED) found.push({ name: file, message, broken: true });
        else if (title !== 'Console') found.push({ name: [file, ...title.split(' › ')].join(SEPARATOR), message });
      }
    }
    const failures = oncePerName(found);
    const ranFiles = countOf(files, 'failed') + countOf(files, 'passed') + countOf(files, 'skipped');
    return {
      ...namedIfAll(names, countOf(summary, 'passed')),
      failures,
      complete: ranFiles === countOf(files, 'total') && testsAmong(failures).length === countOf(summary, 'failed'),
    };
  },
};

function passesIn(tree: readonly string[]): string[] {
  const outline = new Outline();
  return tree.flatMap((line) => {
    const [, indent, passed, title = ''] = TEST.exec(line) ?? [];
    if (indent === undefined) outline.open(line.search(/\S/), line.trim());
    return indent && passed ? outline.nameOf(indent.length, title) : [];
  });
}
