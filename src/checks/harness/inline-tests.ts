/** A test that lives in a source file, or a helper beside it. */
interface InlineTest {
  name: string;
  text: string;
}

export interface SourceChange {
  path: string;
  before: string;
  after: string;
}

const LITERAL = /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'/g;
const TEST_ATTRIBUTE = /^\s*(?:#\[[^\]]*\]\s*)*?#\[(?:(?:\w+::)*\w*test\b|cfg\((?!not\b)[^\]]*\btest\b)/;
const PYTHON_EXAMPLE = /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>>|"""|'''|```|\r?$)).*)*/gm;

export function mayHoldInlineTests(path: string): boolean {
  return /\.(rs|py|rst|txt|md|[cm]?[jt]sx?)$/.test(path);
}

/**
 * Names the tests in source files that the change edits or removes. They cannot be put back without the old code
 * around them. A test that only moved or was reformatted does not count.
 */
export function editedInlineTests(
  changes: readonly SourceChange[],
  usesDoctest: boolean,
): { path: string; name: string }[] {
  const compact = ({ text }: InlineTest): string => text.replace(/\s+/g, '').replace(/,(?=[)\]}])/g, '');
  const present = new Set(changes.flatMap(({ path, after }) => testsIn(path, after, usesDoctest).map(compact)));
  return changes.flatMap(({ path, before }) =>
    testsIn(path, before, usesDoctest)
      .filter((test) => !present.has(compact(test)))
      .map(({ name }) => ({ path, name })),
  );
}

function testsIn(path: string, text: string, usesDoctest: boolean): InlineTest[] {
  if (path.endsWith('.rs')) return [...rustTests(text), ...rustDoctests(text)];
  if (/\.[cm]?[jt]sx?$/.test(path)) return vitestBlocks(text);
  const examples = usesDoctest ? (text.match(PYTHON_EXAMPLE) ?? []) : [];
  return examples.map((example) => ({ name: `the doctest ${firstLine(example)}`, text: example }));
}

/** Every item of a test module counts, since a helper or a macro may hold the assertions. */
function rustTests(text: string, inTestModule = false): InlineTest[] {
  return itemsOf(text).flatMap((item): InlineTest[] => {
    const code = masked(item);
    const isTest = inTestModule || TEST_ATTRIBUTE.test(code);
    const heading = /^[^{;]*\bmod\s+(\w+)\s*\{/.exec(code);
    if (heading) {
      const own = isTest ? [{ name: `mod ${heading[1]}`, text: uncommented(item.slice(0, heading[0].length)) }] : [];
      return [...own, ...rustTests(item.slice(heading[0].length, -1), isTest)];
    }
    if (!isTest || /^\s*(#\[[^\]]*\]\s*)*(use|extern)\b/.test(code)) return [];
    return [
      {
        name: /\b(?:fn|macro_rules!)\s+(\w+)/.exec(code)?.[1] ?? firstLine(uncommented(item)),
        text: uncommented(item),
      },
    ];
  });
}

function rustDoctests(text: string): InlineTest[] {
  const inner = text.match(/\/\*[!*][\s\S]*?\*\//g) ?? [];
  const documentation = [...(text.match(/(?<=^[ \t]*\/\/[/!]).*/gm) ?? []), ...inner].join('\n');
  return [...documentation.matchAll(/^[ \t]*```(.*)\n([\s\S]*?)^[ \t]*```/gm)]
    .filter(([, tags = '']) => /^(rust|should_panic|compile_fail|no_run|edition\d+|[,\s])*$/.test(tags))
    .map(([block, , code = '']) => ({ name: `the doctest ${firstLine(code)}`, text: block }));
}

function vitestBlocks(text: string): InlineTest[] {
  const start = /\bif\s*\(import\.meta\.vitest\)\s*\{/.exec(text);
  const [block] = start ? itemsOf(text.slice(start.index)) : [];
  return block ? [{ name: 'its import.meta.vitest block', text: block }] : [];
}

/** Splits code where a brace closes or a semicolon stands, outside all brackets. */
function itemsOf(text: string): string[] {
  const items: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of masked(text).matchAll(/[{}()[\];]/g)) {
    if ('{(['.includes(mark)) depth++;
    else if (mark !== ';') depth--;
    if (depth > 0 || !'};'.includes(mark)) continue;
    items.push(text.slice(start, index + 1));
    start = index + 1;
  }
  return items.filter((item) => item.trim() !== ';');
}

/** Blanks out comments and strings, and keeps every offset. */
function masked(text: string): string {
  return text.replace(LITERAL, (literal) => ' '.repeat(literal.length));
}

function uncommented(text: string): string {
  return text.replace(LITERAL, (literal) => (literal.startsWith('/') ? '' : literal));
}

function firstLine(text: string): string {
  return `\`${text.trim().split('\n', 1)[0]?.trim().slice(0, 80)}\``;
}
