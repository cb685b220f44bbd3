import type { ValuePath } from '../../base/problem.ts';
import { isFields, own } from '../values.ts';
import { type Form, fold, formUnder, type Home } from './form.ts';

/**
 * Maps each written key of an object to its canonical key, and leaves unknown keys out. Reading, locating and splicing
 * all use this, so that they agree. Values are read only to decide whether a fallback key applies.
 */
export function homesOf(form: Form, keys: readonly string[], read: (key: string) => unknown): Map<string, Home> {
  const homes = new Map<string, Home>();
  const unknownKeys = new Map<string, string>();
  for (const key of keys) {
    const folded = form.properties().has(key) ? undefined : fold(key);
    const name = folded === undefined ? key : form.spellings().get(folded);
    if (name !== undefined) homes.set(key, [name]);
    else if (folded !== undefined) unknownKeys.set(folded, key);
  }
  if (unknownKeys.size === 0) return homes;
  for (const { folded, home } of form.fallbackKeys) {
    const key = unknownKeys.get(folded);
    if (key === undefined || homes.has(key) || isTaken(form, home, homes, read)) continue;
    if (
      fits(
        home.reduce<Form | undefined>((outer, step) => formUnder(outer, step ?? ''), form),
        read(key),
      )
    ) {
      homes.set(key, home);
    }
  }
  return homes;
}

/** Translates a canonical path into the file's own spelling, as far as the written value goes. */
export function writtenPath(form: Form | undefined, written: unknown, path: ValuePath): ValuePath {
  const [step, inner] = path;
  if (step === undefined) return [];
  if (Array.isArray(written)) {
    if (typeof step !== 'number' || step >= written.length) return [];
    return [step, ...writtenPath(form?.each, written[step], path.slice(1))];
  }
  if (!isFields(written)) return [];
  const homes = form ? [...homesOf(form, Object.keys(written), (key) => written[key])] : [];
  const moved = homes.find(([, home]) => home[0] === step && home[1] !== undefined && home[1] === inner);
  const key = (moved ?? homes.find(([, home]) => home[0] === step && home[1] === undefined))?.[0] ?? String(step);
  if (!Object.hasOwn(written, key)) return [];
  const under = moved ? formUnder(formUnder(form, step), inner ?? '') : formUnder(form, step);
  return [key, ...writtenPath(under, written[key], path.slice(moved ? 2 : 1))];
}

function isTaken(form: Form, [name, inner]: Home, homes: Map<string, Home>, read: (key: string) => unknown): boolean {
  for (const [key, home] of homes) {
    if (home[0] !== name || read(key) === null) continue;
    if (home[1] === inner) return true;
    if (home[1] !== undefined || inner === undefined) continue;
    const outer = read(key);
    const [holder] = writtenPath(formUnder(form, name), outer, [inner]);
    if (holder !== undefined && own(outer, holder) !== null) return true;
  }
  return false;
}

function fits(form: Form | undefined, value: unknown): boolean {
  if (form === undefined) return false;
  if (value === null || form.reshape?.before) return true;
  if (form.choices) return typeof value !== 'object' && form.words().has(fold(String(value)));
  if (Array.isArray(value))
    return form.types.includes('array') && value.every((item) => !form.each || fits(form.each, item));
  if (isFields(value)) return form.types.includes('object') && !form.closed;
  if (form.types.includes(typeof value)) return true;
  return form.types.includes('array')
    ? fits(form.each, value)
    : typeof value === 'number' && form.name.endsWith('.taskId');
}
