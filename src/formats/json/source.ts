import { LIMITS } from '../../base/limits.ts';
import type { Parsed, Problem } from '../../base/problem.ts';
import { type Decoded, decode } from '../encoding.ts';
import { conflictIn, type Fault, type Placer, placerOf, refused } from '../places.ts';
import type { Form } from '../schema/form.ts';
import { writtenPath } from '../schema/key-homes.ts';
import { containerAt, skipBlank, survey, valueAt } from './scan.ts';
import { firstSyntaxProblem, type SyntaxProblem, TOO_DEEP } from './syntax.ts';

/** A file's text, known to hold one JSON value. */
export interface JsonSource extends Decoded {
  /** Where the value starts: after any fence or comment. */
  root: number;
}

/** Ends every key, and little else. */
const KEY_END = /"(?<![^\\]\\")\s*:/g;
/** JSON.parse would spend gigabytes on a larger text of nothing but opening brackets. */
const MOST_UNSURVEYED = 8_000_000;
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

/** Places a fault of the value that starts at `start`, or of the nearest thing to it that the text holds. */
export function locateInJson(
  text: string,
  start: number,
  form: Form | undefined,
  fault: Fault,
  place: Placer,
): Problem {
  let [keyStart, valueStart] = [start, start];
  for (const step of writtenPath(form, valueAt(text, start), fault.path)) {
    const { members } = containerAt(text, valueStart);
    const member = typeof step === 'number' ? members[step] : members.find(({ key }) => key === step);
    if (member === undefined) break;
    [keyStart, valueStart] = [member.start, member.valueStart];
  }
  return place(fault.atKey ? keyStart : valueStart, fault);
}

/** The whole text, or the inside of its only Markdown fence. */
function bodyOf(text: string): [start: number, end: number] {
  if (text[skipBlank(text, 0)] === '{') return [0, text.length];
  const [opening, closing, another] = text.matchAll(FENCE);
  if (opening === undefined || another !== undefined) return [0, text.length];
  const start = opening.index + opening[0].length;
  return [start, closing?.index ?? text.trimEnd().replace(/```$/, '').length];
}

/** Most files are plain JSON, and cost little more than JSON.parse. Undefined if this one needs a closer look. */
function parsePlain(text: string): { written: unknown } | undefined {
  const written = text.length <= MOST_UNSURVEYED ? parseStrict(text) : undefined;
  if (written === undefined) return undefined;
  let mostKeys = 0;
  for (KEY_END.lastIndex = 0; KEY_END.test(text); ) mostKeys++;
  return countKeys(written, 1) === mostKeys ? { written } : undefined;
}

function parseTolerantly(text: string): { written: unknown } | SyntaxProblem {
  const { strict, keys, tooDeep } = survey(text);
  if (tooDeep !== undefined) return { offset: tooDeep, ...TOO_DEEP };
  const written = parseStrict(strict);
  return written !== undefined && countKeys(written, 1) === keys ? { written } : firstSyntaxProblem(strict);
}

function parseStrict(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * JSON.parse keeps the last of two equal keys in silence, which leaves the value with fewer keys than
 * the text. NaN, which equals no count, past the limit of nesting.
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
