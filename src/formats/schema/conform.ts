import type { ErrorObject } from 'ajv';
import type { Parsed, Problem } from '../../base/problem.ts';
import { accepted, refused } from '../../base/problem.ts';
import { located, type ReaderProblem } from '../places.ts';
import { own } from '../values.ts';
import type { Form } from './form.ts';
import { writtenPath } from './key-homes.ts';
import { normalise } from './normalise.ts';
import { schemaProblems } from './schema-problems.ts';

const FORMAT_VERSION = 1;

export interface Format {
  form: Form;
  validate: ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };
}

/** Normalises and validates a parsed value. Before validation, `complete` may fill in what the file leaves implicit. */
export function conform<T>(
  format: Format,
  written: unknown,
  locate: (problem: ReaderProblem) => Problem,
  complete: (value: unknown) => unknown = (value) => value,
): Parsed<T> {
  const newer = versionProblem(format.form, written);
  if (newer) return refused(locate(newer));
  const normal = normalise(format.form, written);
  const value = complete(normal.value);
  const warnings = normal.problems.filter((problem) => problem.severity === 'warning');
  const errors = normal.problems.filter((problem) => problem.severity !== 'warning');
  if (format.validate(value) && errors.length === 0) {
    return accepted(value as T, located(warnings, locate));
  }
  return refused(...located(errors.concat(schemaProblems(format.validate.errors ?? [], format.form, value)), locate));
}

/** Reports a newer format version. Such a file may differ in any way, so its other problems are not reported. */
export function versionProblem(form: Form, written: unknown): ReaderProblem | undefined {
  const [key] = writtenPath(form, written, ['format_version']);
  const stated = key === undefined ? undefined : own(written, key);
  if (typeof stated === 'object' || !(Number(stated) > FORMAT_VERSION)) return undefined;
  return {
    path: ['format_version'],
    message: `The file has format version ${stated}, and this taskbus reads version ${FORMAT_VERSION}.`,
    remedy: 'Upgrade taskbus.',
  };
}
