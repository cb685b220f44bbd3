import { LIMITS } from '../../base/limits.ts';
import { accepted, type Parsed, type Problem, refused } from '../../base/problem.ts';
import { type Decoded, decode } from '../encoding.ts';
import { conflictIn, type Placer, placerOf, type ReaderProblem } from '../places.ts';
import { conform, type Format } from '../schema/conform.ts';
import { type Form, writtenPath } from '../schema/form.ts';
import { containerAt, prescan, skipBlank, valueAt } from './scan.ts';
import { firstSyntaxProblem, type SyntaxProblem, TOO_DEEP } from './syntax.ts';

/** A file's text, known to hold one JSON value. */
export interface JsonSource extends Decoded {
  /** Where the value starts: after any fence or comment. */
  root: number;
}

/** Matches the end of every key, and rarely anything else, so it gives an upper bound on their number. */
const KEY_END = /"(?<![^\\]\\")\s*:/g;
/** JSON.parse would spend gigabytes on a larger text of nothing but opening brackets. */
const MOST_UNSCANNED = 8_000_000;
const FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*\w*[ \t]*$/gm;

/** Reads JSON as people save it, and gives the value as it is written. A cut-off file is never repaired. */
export function readJson(bytes: Buffer, file: string, mostBytes: number): Parsed<JsonSource & { written: unknown }> {
  const decoded = decode(bytes, file, mostBytes);
  if (!decoded.ok) return decoded;
  const { text } = decoded.value;
  const place = placerOf(file, text);
  const [start, end] = bodyOf(text);
  const root = skipBlank(text, start);
  if (root >= end) {
    return refused(place(0, { message: 'The file is empty.', remedy: 'Write its JSON, or restore it from git.' }));
  }

  const body = text.slice(root, end);
  const parsed = parsePlain(body) ?? parseTolerantly(body);
  const conflict = 'written' in parsed && start === 0 ? undefined : conflictIn(text, place);
  if (conflict) return refused(conflict);
  if ('offset' in parsed) return refused(place(root + parsed.offset, parsed));
  return { ...decoded, value: { ...decoded.value, root, written: parsed.written } };
}

/** Locates a problem within the value at `start`. If its path is not in the text, the nearest ancestor is used. */
export function locateInJson(
  text: string,
  start: number,
  form: Form | undefined,
  problem: ReaderProblem,
  place: Placer,
): Problem {
  let [keyStart, valueStart] = [start, start];
  for (const step of writtenPath(form, valueAt(text, start), problem.path)) {
    const { members } = containerAt(text, valueStart);
    const member = typeof step === 'number' ? members[step] : members.find(({ key }) => key === step);
    if (member === undefined) break;
    [keyStart, valueStart] = [member.start, member.valueStart];
  }
  return place(problem.atKey ? keyStart : valueStart, problem);
}

/** The whole text, or the inside of its only Markdown fence. */
function bodyOf(text: string): [start: number, end: number] {
  if (text[skipBlank(text, 0)] === '{') return [0, text.length];
  const [opening, closing, another] = text.matchAll(FENCE);
  if (opening === undefined || another !== undefined) return [0, text.length];
  const start = opening.index + opening[0].length;
  return [start, closing?.index ?? text.trimEnd().replace(/```$/, '').length];
}

/** The fast path for plain JSON. Returns undefined if the text needs the tolerant parser. */
function parsePlain(text: string): { written: unknown } | undefined {
  const written = text.length <= MOST_UNSCANNED ? parseStrict(text) : undefined;
  if (written === undefined) return undefined;
  let mostKeys = 0;
  for (KEY_END.lastIndex = 0; KEY_END.test(text); ) mostKeys++;
  return countKeys(written, 1) === mostKeys ? { written } : undefined;
}

function parseTolerantly(text: string): { written: unknown } | SyntaxProblem {
  const { strict, keys, tooDeep } = prescan(text);
  if (tooDeep !== undefined) return { offset: tooDeep, ...TOO_DEEP };
  const written = parseStrict(strict);
  return written !== undefined && countKeys(written, 1) === keys ? { written } : firstSyntaxProblem(strict);
}

export function parseStrict(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Counts keys to detect duplicates, of which JSON.parse silently keeps the last. Returns NaN, which equals no count,
 * past the nesting limit.
 */
function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > LIMITS.nesting) return Number.NaN;
  let count = 0;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) count += countKeys(value[index], depth + 1);
    return count;
  }
  for (const key in value) {
    const inner = (value as Record<string, unknown>)[key];
    count += typeof inner === 'object' ? 1 + countKeys(inner, depth + 1) : 1;
  }
  return count;
}

/** Reads a small JSON file of one format, from its bytes to a valid value. */
export function readJsonDocument<T>(
  format: Format,
  bytes: Buffer,
  file: string,
  complete?: (value: unknown) => unknown,
): Parsed<{ source: JsonSource; content: T }> {
  const read = readJson(bytes, file, LIMITS.fileBytes);
  if (!read.ok) return read;
  const source = read.value;
  const place = placerOf(file, source.text);
  const locate = (problem: ReaderProblem) => locateInJson(source.text, source.root, format.form, problem, place);
  const content = conform<T>(format, source.written, locate, complete);
  if (!content.ok) return content;
  return accepted({ source, content: content.value }, [...read.warnings, ...content.warnings]);
}
