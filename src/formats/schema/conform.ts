import type { ErrorObject } from 'ajv';
import type { Parsed, Problem } from '../../base/problem.ts';
import { type Fault, located, refused } from '../places.ts';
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

/**
 * From what a file says to a valid value of its format. `complete` may add what the file leaves
 * to its surroundings, before the value is validated.
 */
export function conform<T>(
  format: Format,
  written: unknown,
  locate: (fault: Fault) => Problem,
  complete: (value: unknown) => unknown = (value) => value,
): Parsed<T> {
  const newer = versionProblem(format.form, written);
  if (newer) return refused(locate(newer));
  const normal = normalise(format.form, written);
  const value = complete(normal.value);
  const warnings = normal.faults.filter((fault) => fault.severity === 'warning');
  const errors = normal.faults.filter((fault) => fault.severity !== 'warning');
  if (format.validate(value) && errors.length === 0) {
    return { ok: true, value: value as T, warnings: located(warnings, locate) };
  }
  return refused(...located(errors.concat(schemaProblems(format.validate.errors ?? [], format.form, value)), locate));
}

/** A newer format may differ in any way, so nothing else is said about such a file. */
export function versionProblem(form: Form, written: unknown): Fault | undefined {
  const [key] = writtenPath(form, written, ['format_version']);
  const stated = key === undefined ? undefined : own(written, key);
  if (typeof stated === 'object' || !(Number(stated) > FORMAT_VERSION)) return undefined;
  return {
    path: ['format_version'],
    message: `The file has format version ${stated}, and this taskbus reads version ${FORMAT_VERSION}.`,
    remedy: 'Upgrade taskbus.',
  };
}
