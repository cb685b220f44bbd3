import { type Document, isMap, isNode, isScalar, isSeq, Lexer, parseDocument, visit, type YAMLError } from 'yaml';
import { LIMITS } from '../../base/limits.ts';
import { accepted, type Parsed, type Problem, refused, type ValuePath } from '../../base/problem.ts';
import { TOO_DEEP } from '../json/syntax.ts';
import { conflictIn, type Placer, type ReaderProblem, type Wording } from '../places.ts';
import { type Form, writtenPath } from '../schema/form.ts';

export interface YamlSource {
  /** Every scalar is text or null, and the form says what it means: `1.10` and `off` lose nothing. */
  written: unknown;
  locate(problem: ReaderProblem): Problem;
}

const QUOTE_IT = 'Put the value in quotes if it holds ": " or starts with one of * & ! @ ` % [ {.';
const INDENT_IT = 'Keys of one level start in the same column.';
const WORDINGS: Partial<Record<YAMLError['code'], Wording>> = {
  DUPLICATE_KEY: { message: 'This key appears twice.', remedy: 'Keep one of them.' },
  TAB_AS_INDENT: {
    message: 'This line is indented with a tab, and others with spaces.',
    remedy: 'Indent with spaces.',
  },
  MULTIPLE_DOCS: { message: 'A second YAML document starts here.', remedy: 'Remove the --- line.' },
  BAD_DQ_ESCAPE: { message: 'This text holds a lone backslash.', remedy: 'Use single quotes, or / in paths.' },
  BAD_INDENT: { message: 'The indentation is wrong here, or a bracket is not closed.', remedy: INDENT_IT },
  MISSING_CHAR: {
    message: 'A colon, a comma, a closing quote or a closing bracket is missing here.',
    remedy: 'Write key: value, with a space after the colon, and close what was opened.',
  },
};
const NOT_YAML: Wording = { message: 'This is not valid YAML.', remedy: `${INDENT_IT} ${QUOTE_IT}` };
const NUMBER_AS_NAME: Wording = {
  message: 'A name that is only a number would lose its place in the order.',
  remedy: 'Put a letter in the name.',
};
const BAD_ALIAS: Wording = {
  message: 'A value that starts with * is a YAML alias, and this one has no anchor, holds itself or repeats too often.',
  remedy: 'Put a glob in quotes.',
};

/** Reads YAML whose offsets are those of the file that `place` knows. An empty text is an empty set of keys. */
export function readYaml(text: string, form: Form, place: Placer): Parsed<YamlSource> {
  const conflict = conflictIn(text, place);
  if (conflict) return refused(conflict);
  const tooDeep = tooDeepAt(text);
  if (tooDeep !== undefined) return refused(place(tooDeep, TOO_DEEP));
  const options = { schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error' } as const;
  const document = parseDocument(plain(text), { ...options, customTags: ['null'] });
  // `!src/**` is a tag to YAML, which would leave an empty value and only warn.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error) return refused(place(error.pos[0], WORDINGS[error.code] ?? NOT_YAML));

  const moved = /\d['"]?\s*:/.test(text) ? movedKeyAt(document) : undefined;
  if (moved !== undefined) return refused(place(moved, NUMBER_AS_NAME));

  let written: unknown;
  try {
    written = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    return refused(place(Math.max(0, text.search(/(?<=^|[\s,[])\*/)), BAD_ALIAS));
  }
  const locate = (problem: ReaderProblem) =>
    place(offsetOf(document, writtenPath(form, written, problem.path), problem), problem);
  return accepted({ written, locate });
}

/** Blanks a Markdown fence around the text, and evens out tabs, pasted spaces and old line ends. No offset moves. */
function plain(text: string): string {
  const blank = (part: string) => part.replace(/[^\r\n]/g, ' ');
  // Tabs have one meaning where no line is indented with spaces.
  const indent = /^\t* +[^\s#]/m.test(text) ? /^[ \u00a0]+/gm : /^[\t\u00a0]+/gm;
  const even = text
    .replace(/\r(?!\n)/g, '\n')
    .replace(indent, blank)
    .replace(/(?<=:)\u00a0/g, ' ');
  if (!even.trimStart().startsWith('```')) return even;
  return even.replace(/```.*/, blank).replace(/^```\s*(?![\s\S])/m, blank);
}

/** The parser recurses, so depth is checked first, by open brackets and by the indentation of each line. */
function tooDeepAt(text: string): number | undefined {
  // Each level takes one of these characters, and most files have too few to need the lexer.
  if (text.replace(/[^[{:?-]+/g, '').length <= LIMITS.nesting) return undefined;
  const columns: number[] = [];
  let [offset, lineStart, brackets] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') brackets++;
    else if (token === ']' || token === '}') brackets--;
    else if (brackets === 0 && (token === '-' || token === '?' || token === ':')) {
      const column = token === ':' ? text.slice(lineStart, offset).search(/[^ -]|$/) : offset - lineStart;
      while ((columns.at(-1) ?? -1) >= column) columns.pop();
      columns.push(column);
    }
    if (brackets + columns.length > LIMITS.nesting) return offset;
    // The lexer also yields control characters of its own, which the text does not hold.
    if (text.startsWith(token, offset)) offset += token.length;
    if (token.endsWith('\n')) lineStart = offset;
  }
  return undefined;
}

/** Finds a numeric key that JavaScript would move to the front. The order of steps, outcomes and checks matters. */
function movedKeyAt(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, map) {
      const keys = map.items.map(({ key }) => key).filter((key) => isScalar(key));
      const order = Object.keys(Object.fromEntries(keys.map((key) => [key.value, true])));
      const moved = order.find((name, index) => name !== String(keys[index]?.value));
      offset ??= keys.find((key) => key.value === moved)?.range?.[0];
    },
  });
  return offset;
}

function offsetOf(document: Document, path: ValuePath, { atKey }: ReaderProblem): number {
  let node: unknown = document.contents;
  let key: unknown;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === step) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    if (pair === undefined && item === undefined) break;
    [key, node] = [pair?.key, pair ? pair.value : item];
  }
  const shown = (atKey || !isScalar(node) ? key : undefined) ?? node;
  return (isNode(shown) ? shown.range?.[0] : undefined) ?? 0;
}
