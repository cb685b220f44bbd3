import { type Fields, isFields, own, sameValue } from '../values.ts';

/** The two sides' versions of a value, and their common base. */
export interface Versions<T> {
  base: T;
  ours: T;
  theirs: T;
}

/** A merged value in two versions: with every conflict resolved our way, and their way. */
export interface Merged<T> {
  ours: T;
  theirs: T;
  conflicts: Conflict[];
}

/** Two conflicting values for one field. Undefined means removed, and an empty `field` means the whole task. */
export interface Conflict {
  taskId?: string;
  field: string[];
  ours: unknown;
  theirs: unknown;
}

export function agreed<T>(value: T): Merged<T> {
  return { ours: value, theirs: value, conflicts: [] };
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
    conflicts: merged.flatMap(({ key, value }) =>
      value.conflicts.map((conflict) => ({ ...conflict, field: [key, ...conflict.field] })),
    ),
  };
}

/** Objects merge by key. A list is one value, since its order may matter. */
export function mergeValue({ base, ours, theirs }: Versions<unknown>): Merged<unknown> {
  if (sameValue(base, theirs) || sameValue(ours, theirs)) return agreed(ours);
  if (sameValue(base, ours)) return agreed(theirs);
  if (isFields(ours) && isFields(theirs)) return mergeFields({ base: isFields(base) ? base : {}, ours, theirs });
  return { ours, theirs, conflicts: [{ field: [], ours, theirs }] };
}
