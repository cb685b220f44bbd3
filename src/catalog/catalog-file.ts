import { readFileSync, statSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import type { Parsed } from '../base/problem.ts';
import { accepted, messageOf, type Problem, refused } from '../base/problem.ts';
import { decode, tooLarge } from '../formats/encoding.ts';
import { placerOf, type ReaderProblem } from '../formats/places.ts';
import { conform, type Format } from '../formats/schema/conform.ts';
import { formOf } from '../formats/schema/form.ts';
import { readYaml } from '../formats/yaml/source.ts';
import type { FlowDefinition } from '../generated/formats.ts';
import { schema } from '../generated/schema-flow.ts';
import { validate } from '../generated/validate-flow.js';

/** A config, mode or flow on disk. */
export interface CatalogFile {
  path: string;
  /** The path as messages show it. */
  file: string;
}

/** A valid value, with the means to locate a problem that is found in it later. */
export interface Located<T> {
  content: T;
  locate(problem: ReaderProblem): Problem;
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

/** Accepts the value unless one of the problems is an error. */
export function acceptedUnlessErrors<T>(value: T, problems: Problem[]): Parsed<T> {
  return problems.some(({ severity }) => severity === 'error') ? refused(...problems) : accepted(value, problems);
}

const FLOW_FORMAT = { form: formOf(schema), validate };

export function parseFlow(text: string, file: string): Parsed<Located<FlowDefinition>> {
  return parseYaml<FlowDefinition>(FLOW_FORMAT, text, file);
}
