import { labelKey } from '../core/flow.ts';
import { didYouMean, refusal } from '../core/problem.ts';
import { STATUSES } from '../core/statuses.ts';
import type { Priority, TaskStatus } from '../generated/formats.ts';
import { WORDS } from '../store/text/vocabulary.ts';

const PRIORITIES: readonly Priority[] = ['P1', 'P2', 'P3', 'P4'];

export function statusNamed(typed: string): TaskStatus {
  return named(typed, 'status', STATUSES, WORDS.TaskStatus);
}

export function priorityNamed(typed: string): Priority {
  return named(typed, 'priority', PRIORITIES, WORDS.Priority);
}

/** A command takes the same words as the files do. */
function named<T extends string>(
  typed: string,
  noun: string,
  values: readonly T[],
  synonyms: Record<string, string[]> = {},
): T {
  const key = (word: string): string => labelKey(word).replaceAll('_', '');
  const value = values.find((candidate) =>
    [candidate, ...(synonyms[candidate] ?? [])].some((word) => key(word) === key(typed)),
  );
  if (value !== undefined) return value;
  throw refusal(`"${typed}" is not a ${noun}.`, didYouMean(typed, values) ?? `Choose one of: ${values.join(', ')}.`);
}
