import type { Delegation, Task } from '../generated/formats.ts';
import { digestOf } from './digest.ts';

/** What is to be done, as against who does it and when. */
export const DEFINING = [
  'description',
  'acceptance_criteria',
  'context',
  'verify',
  'files',
  'must_not_modify',
] as const;

export interface Definition {
  description?: string;
  details: Pick<Delegation, (typeof DEFINING)[number]>;
}

export function definitionOf({ description, delegation_details: all = {} }: Task): Definition {
  const details = Object.fromEntries(DEFINING.flatMap((key) => (all[key] === undefined ? [] : [[key, all[key]]])));
  return { description, details };
}

/** Identifies a task's definition, so that work can be known to rest on an earlier one. */
export function basisOf(task: Task): string {
  return digestOf(definitionOf(task));
}
