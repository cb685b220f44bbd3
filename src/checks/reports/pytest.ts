import { countOf, find, namedIfAll, oncePerName, type Reader, take, takeAll, takeBlocks } from './suite.ts';

const LIST = /^=+ short test summary info =+$/;
const COUNTS =
  /^(=+ )?(\d+ (subtests )?(passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun),? )+in [\d.]+(s| seconds)\b/;
// The parameters in brackets may hold " - ", which otherwise begins the message.
const FAILURE = /^(?:FAILED|ERROR|SUBFAILED[[(].*?[\])]) (\S[^[]*?(?:\[.*?\])?)(?: - (.*))?$/;
const SECTION = {
  heading: /^_+ (?:ERROR (?:at \w+ of|collecting) )?(.*[^_ ].*?) _+$/,
  stop: /^=+ .* =+$|^-+ coverage: /,
};
const PROGRESS =
  /\[ *\d+%\]$|^=+ (test session starts|FAILURES|ERRORS) =+$|^(platform \w+ --|rootdir:|configfile:|plugins:|cachedir:|collected \d)/;

export const pytest: Reader = {
  // With `-qq` there is the list alone, and with `-rN` the counts alone.
  summary: new RegExp(`${LIST.source}|${COUNTS.source}`),
  read(lines, start, listStart) {
    const end = find(lines, COUNTS, listStart, find(lines, /^=+ test session starts /, listStart));
    const summary = COUNTS.test(lines[end] ?? '') ? take(lines, end)[0] : undefined;
    takeAll(lines, LIST, listStart, end);
    const stopped = find(lines, /^!+ .* !+$/, start, end) < end;

    const sections = takeBlocks(lines, SECTION, start, listStart);
    const messages = new Map(sections.map(({ title, message }) => [title, message]));
    const listed = takeAll(lines, FAILURE, listStart, end).map(([, name = '', said = '']) => {
      const [file = '', ...titles] = name.split('::');
      return { name, message: messages.get(titles.join('.') || file) ?? said, broken: titles.length === 0 };
    });
    const failures = oncePerName(listed);
    const inList = takeAll(lines, /^PASSED (.*)/, listStart, end);
    const inProgress = takeAll(lines, /^(\S+::.*) PASSED +\[ *\d+%\]$/, start, listStart);
    takeAll(lines, PROGRESS, start, listStart);
    takeAll(lines, /^(SKIPPED|XFAIL|XPASS|SUBPASSED\S*) /, listStart, end);

    const names = (inList.length > 0 ? inList : inProgress).map(([, name = '']) => name);
    const { passed, unnamed } = namedIfAll(names, summary ? countOf(summary, 'passed') : names.length);
    const failed = summary ? countOf(summary, 'failed') + countOf(summary, 'errors?') : listed.length;
    // A test that fails in its teardown, or in a subtest, is listed as passed too.
    const isFailed = new Set(failures.map(({ name }) => name));
    return {
      passed: passed.filter((name) => !isFailed.has(name)),
      unnamed,
      failures,
      complete: !stopped && listed.length === failed,
    };
  },
};
