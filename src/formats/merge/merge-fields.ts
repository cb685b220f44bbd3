import { type Fields, isFields, own, sameValue } from '../values.ts';

/** What each side's version of something is, and what both started from. */
export interface Versions<T> {
  base: T;
  ours: T;
  theirs: T;
}

/** A merged value twice over: with every clash settled our way, and their way. They differ only at clashes. */
export interface Merged<T> {
  ours: T;
  theirs: T;
  clashes: Clash[];
}

/** Two values for one field. An undefined one was removed, and an empty `field` is the whole task. */
export interface Clash {
  taskId?: string;
  field: string[];
  ours: unknown;
  theirs: unknown;
}

export function agreed<T>(value: T): Merged<T> {
  return { ours: value, theirs: value, clashes: [] };
}

/** Merges key by key. `ruled` holds the keys that have a rule of their own, already merged. */
export function mergeFields(
  { base, ours, theirs }: Versions<object>,
  ruled: Record<string, Merged<unknown>> = {},
): Merged<Fields> {
  const merged = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])].map((key) => {
    const versions = { base: own(base, key), ours: own(ours, key), theirs: own(theirs, key) };
    return { key, value: (own(ruled, key) as Merged<unknown> | undefined) ?? mergeValue(versions) };
  });
  const fields = (side: 'ours' | 'theirs'): Fields =>
    Object.fromEntries(merged.flatMap(({ key, value }) => (value[side] === undefined ? [] : [[key, value[side]]])));
  return {
    ours: fields('ours'),
    theirs: fields('theirs'),
    clashes: merged.flatMap(({ key, value }) =>
      value.clashes.map((clash) => ({ ...clash, field: [key, ...clash.field] })),
    ),
  };
}

/** Objects merge by key. A list is one value, since its order may matter. */
export function mergeValue({ base, ours, theirs }: Versions<unknown>): Merged<unknown> {
  if (sameValue(base, theirs) || sameValue(ours, theirs)) return agreed(ours);
  if (sameValue(base, ours)) return agreed(theirs);
  if (isFields(ours) && isFields(theirs)) return mergeFields({ base: isFields(base) ? base : {}, ours, theirs });
  return { ours, theirs, clashes: [{ field: [], ours, theirs }] };
}
