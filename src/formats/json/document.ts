import { LIMITS } from '../../base/limits.ts';
import type { Parsed } from '../../base/problem.ts';
import { type Fault, placerOf } from '../places.ts';
import { conform, type Format } from '../schema/conform.ts';
import { type JsonSource, locateInJson, readJson } from './source.ts';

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
  const locate = (fault: Fault) => locateInJson(source.text, source.root, format.form, fault, place);
  const content = conform<T>(format, source.written, locate, complete);
  if (!content.ok) return content;
  return { ok: true, value: { source, content: content.value }, warnings: [...read.warnings, ...content.warnings] };
}
