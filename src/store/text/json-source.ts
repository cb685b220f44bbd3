import type { Parsed, Problem } from '../../core/problem.ts';
import { type Decoded, decode } from './encoding.ts';
import type { Form } from './form.ts';
import { containerAt, skipBlank, survey, valueAt } from './json-scan.ts';
import { firstSyntaxFault, TOO_DEEP } from './json-syntax.ts';
import { writtenPath } from './key-homes.ts';
import { conflictIn, type Fault, type Placer, placerOf, refused } from './places.ts';

/** A file's text, known to hold one JSON value. */
export interface JsonSource extends Decoded {
  /** Where the value starts: after any fence or comment. */
  root: number;
}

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

  const { strict, keys, tooDeep } = survey(text.slice(root, end));
  if (tooDeep !== undefined) return refused(place(root + tooDeep, TOO_DEEP));
  const written = parseStrict(strict);
  const fenced = start > 0;
  // JSON.parse keeps the last of two equal keys in silence, which leaves the value with fewer keys than the text.
  const valid = written !== undefined && countKeys(written) === keys;
  const conflict = valid && !fenced ? undefined : conflictIn(text, place);
  if (conflict) return refused(conflict);
  if (valid) return { ...decoded, value: { ...decoded.value, root, written } };
  const fault = firstSyntaxFault(strict);
  return refused(place(root + fault.offset, fault));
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

function parseStrict(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (let index = 0; index < items.length; index++) {
    if (typeof items[index] === 'object') count += countKeys(items[index]);
  }
  return count;
}
