import { readFileSync, statSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { messageOf, type Parsed, type Problem } from '../base/problem.ts';
import { decode, tooLarge } from '../formats/encoding.ts';
import { type Fault, placerOf, refused } from '../formats/places.ts';
import { conform, type Format } from '../formats/schema/conform.ts';
import { readYaml } from '../formats/yaml/source.ts';

/** A config, mode or flow on disk. */
export interface CatalogFile {
  path: string;
  /** As problems name it. */
  file: string;
}

/** A valid value, which can still place a flaw that is found later. */
export interface Located<T> {
  content: T;
  locate(fault: Fault): Problem;
}

/** Reads the file's text and hands it to `parse`. */
export function parseFile<T>({ path, file }: CatalogFile, parse: (text: string) => Parsed<T>): Parsed<T> {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a plain file');
    if (stats.size > LIMITS.fileBytes) return refused(tooLarge(file, LIMITS.fileBytes));
    bytes = readFileSync(path);
  } catch (error) {
    const message = `The file cannot be read: ${messageOf(error)}.`;
    return refused({ severity: 'error', file, message, remedy: 'Check its permissions, or remove it.' });
  }
  const decoded = decode(bytes, file, LIMITS.fileBytes);
  if (!decoded.ok) return decoded;
  const parsed = parse(decoded.value.text);
  return parsed.ok ? { ...parsed, warnings: [...decoded.warnings, ...parsed.warnings] } : parsed;
}

export function parseYaml<T>(
  format: Format,
  text: string,
  file: string,
  complete?: (value: unknown) => unknown,
): Parsed<Located<T>> {
  const source = readYaml(text, format.form, placerOf(file, text));
  if (!source.ok) return source;
  const { written, locate } = source.value;
  const valid = conform<T>(format, written, locate, complete);
  return valid.ok ? { ...valid, value: { content: valid.value, locate } } : valid;
}

/** The value if no problem is an error. */
export function judged<T>(value: T, problems: Problem[]): Parsed<T> {
  return problems.some(({ severity }) => severity === 'error')
    ? refused(...problems)
    : { ok: true, value, warnings: problems };
}

export function problemsOf(parsed: Parsed<unknown>): Problem[] {
  return parsed.ok ? parsed.warnings : parsed.problems;
}
