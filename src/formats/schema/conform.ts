import type { ErrorObject } from 'ajv';
import { accepted, nearest, type Parsed, type Problem, refused, type ValuePath } from '../../base/problem.ts';
import { located, type ReaderProblem, type Wording } from '../places.ts';
import { isFields, own } from '../values.ts';
import { type Form, fold, formUnder, writtenPath } from './form.ts';
import { normalise } from './normalise.ts';

const FORMAT_VERSION = 1;

export interface Format {
  form: Form;
  validate: ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };
}

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of keys and values',
};

const COMPARISONS: Record<string, string> = { '>=': 'at least', '>': 'more than', '<=': 'at most', '<': 'less than' };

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

/** The validator's errors in plain words, one for each place. */
function schemaProblems(errors: readonly ErrorObject[], root: Form, whole: unknown): ReaderProblem[] {
  const problems = new Map<string, ReaderProblem>();
  for (const error of errors) {
    const path: (string | number)[] = [];
    let value = whole;
    let form: Form | undefined = root;
    for (const escaped of error.instancePath.split('/').slice(1)) {
      const step = Array.isArray(value) ? Number(escaped) : escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      path.push(step);
      [value, form] = [own(value, step), formUnder(form, step)];
    }
    // Of an `anyOf`'s alternatives, only the one with the value's own type gives a useful error.
    if (error.keyword === 'anyOf' || (error.keyword === 'type' && form?.types.includes(typeOf(value)))) continue;
    const place = `${error.instancePath} ${error.params.missingProperty}`;
    if (!problems.has(place)) problems.set(place, { path, ...wordingOf(error, labelOf(path), form, value) });
  }
  return [...problems.values()];
}

function wordingOf({ keyword, params }: ErrorObject, label: string, form: Form | undefined, value: unknown): Wording {
  switch (keyword) {
    case 'required': {
      const key = String(params.missingProperty);
      const typo = nearest(key, Object.keys(value as object));
      const add = `Add ${key}: ${expected(formUnder(form, key))}.`;
      return { message: `${label} has no ${key}.`, remedy: typo ? `Did you mean ${key} where it says ${typo}?` : add };
    }
    case 'type':
    case 'enum': {
      const meant = form?.words().get(nearest(typeof value === 'string' ? fold(value) : '', form.words().keys()) ?? '');
      const quote = isFields(value) && form?.takes.string ? 'Put text that holds ": " in quotes.' : undefined;
      const hint = meant === undefined ? quote : `Did you mean ${meant}?`;
      return { message: `${label} is ${shown(value)}, and must be ${expected(form)}.`, remedy: hint ?? 'Correct it.' };
    }
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return {
        message: `${label} is ${shown(value)}, and must be ${COMPARISONS[params.comparison]} ${params.limit}.`,
        remedy: 'Correct it, or remove it.',
      };
    case 'maxItems':
      return {
        message: `${label} has ${(value as unknown[]).length} entries, past the limit of ${params.limit}.`,
        remedy: 'Group them into fewer.',
      };
    case 'minItems':
    case 'minLength':
    case 'minProperties':
      return { message: `${label} is empty.`, remedy: 'Fill it in, or remove it.' };
    default:
      return { message: `${label} cannot be ${shown(value)}.`, remedy: 'Correct it, or remove it.' };
  }
}

function labelOf(path: ValuePath): string {
  const label = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return label.replace(/^\./, '') || 'The file';
}

function expected(form: Form | undefined): string {
  if (form?.choices) return `one of ${form.choices.join(', ')}`;
  return form?.types.flatMap((type) => TYPE_WORDS[type] ?? []).join(' or ') ?? 'a value';
}

function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (value === undefined || value === null) return 'empty';
  return typeof value === 'object' ? (TYPE_WORDS[typeOf(value)] ?? '') : String(value);
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'array';
  if (typeof value === 'number' && !Number.isFinite(value)) return 'infinite';
  return isFields(value) ? 'object' : value === null ? 'null' : typeof value;
}
