/** `only` runs one test and so skips the others. A `conditional` skip may depend on the system. */
export type Skip = 'always' | 'only' | 'conditional';

const JS_TEST = String.raw`(?<![\w$.])(?:it|test|describe|suite|context|specify)(?:\.\w+)*`;

/** Lines are matched with their strings emptied, and the first form that fits counts. */
const LANGUAGES: readonly { files: RegExp; comment: RegExp; forms: readonly [Skip, RegExp][] }[] = [
  {
    files: /\.([cm]?[jt]sx?|vue|svelte)$/,
    comment: /\/\/.*|^\s*\/?\*.*/,
    forms: [
      ['only', new RegExp(String.raw`${JS_TEST}\.only\b|(?<![\w$.])f(it|describe)\s*\(\s*""`)],
      ['only', new RegExp(String.raw`${JS_TEST}\s*\(.*[{,]\s*only:\s*true`)],
      ['conditional', new RegExp(String.raw`${JS_TEST}\.(skipIf|runIf)\b|\b(t|ctx|context|this)\.(skip|todo)\s*\(`)],
      ['conditional', /(?<![\w$.])test\.skip\(\s*[!(\w]/],
      ['always', new RegExp(String.raw`${JS_TEST}\.(skip|fixme|failing|fails)\b|${JS_TEST}\.todo\s*\(\s*""\s*,`)],
      ['always', /(?<![\w$.])x(it|test|describe|context|specify)(\.each|\s*\()/],
      ['always', new RegExp(String.raw`${JS_TEST}\s*\(\s*""\s*,\s*\{[^}]*\b(skip|todo):\s*(true|"")`)],
      ['conditional', new RegExp(String.raw`${JS_TEST}\s*\(\s*""\s*,\s*\{[^}]*\bskip\b(?!:\s*false)`)],
    ],
  },
  {
    files: /\.py$/,
    comment: /#.*/,
    forms: [
      ['conditional', /\bmark\.skipif\b|@(unittest\.)?skip(If|Unless)\b|\bpytest\.(skip|xfail|importorskip)\s*\(/],
      ['conditional', /\.skipTest\s*\(|\braise\s+(unittest\.)?SkipTest\b/],
      ['always', /\bmark\.(skip|xfail)\b|@(unittest\.)?(skip|expectedFailure)\b|\b__test__\s*=\s*False/],
    ],
  },
  {
    files: /\.go$/,
    comment: /\/\/(?!go:build| \+build).*/,
    forms: [
      ['conditional', /\b(t|b|f|tb|T\(\))\.Skip(f|Now)?\(/],
      ['always', /^\/\/(go:build| \+build) ignore\b/],
    ],
  },
  {
    files: /\.rs$/,
    comment: /\/\/.*/,
    forms: [
      ['always', /#\[\s*ignore\b/],
      ['conditional', /#\[\s*cfg_attr\(.*,\s*ignore\b/],
    ],
  },
  {
    files: /\.(java|kt|groovy|scala)$/,
    comment: /\/\/.*|^\s*\/?\*.*/,
    forms: [
      ['always', /@([a-z.]+\.)?(Disabled|Ignore)\b|@Test\s*\(.*\benabled\s*=\s*false/],
      ['conditional', /@(Disabled|Enabled)(If|On|For)\w*|\bassume(True|False)\s*\(/],
    ],
  },
  {
    files: /\.rb$/,
    comment: /#.*/,
    forms: [
      ['only', /^\s*(RSpec\.)?f(it|describe|context)\b[\s(]+[^=\s]|,\s*(:focus\b|focus:\s*true).*\bdo\b/],
      ['conditional', /^\s*(skip|pending|omit)\b.*\b(if|unless)\b/],
      ['always', /^\s*(RSpec\.)?x(it|describe|context|specify|example|scenario)\b/],
      ['always', /^\s*(skip|pending|omit)(\s*$|[\s(]+"")|,\s*(:skip\b|(skip|pending):\s*(true|"")).*\bdo\b/],
    ],
  },
];

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/g;
// Generated lines can be megabytes wide, so only their start is searched.
const WIDEST = 1000;

/** Returns the kind of skip on the line, if it has one. */
export function skipIn(path: string, line: string): Skip | undefined {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  if (!language) return undefined;
  const code = line.slice(0, WIDEST).replace(STRING, '""').replace(language.comment, '');
  return language.forms.find(([, form]) => form.test(code))?.[0];
}

const TEST_HEADING =
  /^\s*(func Test|(async )?(def test|fn )|class |(it|test|describe|context)\b[\w.]*[\s(]|(\w+ )*void )/;

/** Returns the first line of the test that each copy of a skip belongs to. An annotation stands above its test. */
export function testsSkippedBy(skip: string, lines: readonly string[]): (string | undefined)[] {
  const isHeading = (line: string): boolean => TEST_HEADING.test(line);
  return lines.flatMap((line, index) => {
    if (line.trim() !== skip.trim()) return [];
    return [/^\s*[@#]/.test(line) ? lines.slice(index).find(isHeading) : lines.slice(0, index + 1).findLast(isHeading)];
  });
}
