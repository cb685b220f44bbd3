import type { ErrorObject } from 'ajv';
import { nearest, type ValuePath } from '../../base/problem.ts';
import type { ReaderProblem, Wording } from '../places.ts';
import { isFields, own } from '../values.ts';
import { type Form, fold, formUnder } from './form.ts';

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of keys and values',
};

const COMPARISONS: Record<string, string> = { '>=': 'at least', '>': 'more than', '<=': 'at most', '<': 'less than' };

/** The validator's errors in plain words, one for each place. */
export function schemaProblems(errors: readonly ErrorObject[], root: Form, whole: unknown): ReaderProblem[] {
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
