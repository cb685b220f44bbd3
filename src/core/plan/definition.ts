import { digestOf } from '../../base/digest.ts';
import { headline, toList } from '../../base/text.ts';
import type { Delegation, Task } from '../../generated/formats.ts';

/** The fields that say what is to be done, and not who does it or when. */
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
export function definitionDigest(task: Task): string {
  return digestOf(definitionOf(task));
}

/** The commands that a task would run without the config having named them. */
export function commandsOf({ verify, flow }: Task['delegation_details'] = {}): string[] {
  const steps = typeof flow === 'object' ? Object.values(flow.steps) : [];
  return [...toList(verify), ...steps.flatMap((step) => step.run ?? [])];
}

export function titleOf(task: Task): string {
  return headline(task.description ?? task.delegation_details?.description ?? task.taskId, 80);
}

const FEWEST_WORDS = 4;

/** Warnings for a task that says too little for someone who has only its brief. */
export function missingDetails({ taskId, description, delegation_details: details, progress }: Task): string[] {
  // A request is in the user's own words, and a planner adds the details.
  if (progress?.origin === 'request') return [];
  const words =
    `${description ?? ''} ${details?.description ?? ''}`.match(/\p{Script=Han}|[\p{L}\p{N}]+/gu)?.length ?? 0;
  const hasCriteria = toList(details?.acceptance_criteria).length + toList(details?.verify).length > 0;
  const lacks = [words < FEWEST_WORDS && 'no real description', !hasCriteria && 'no acceptance criteria'].filter(
    Boolean,
  );
  if (lacks.length === 0) return [];
  return [`${taskId} has ${lacks.join(' and ')}. Add what is missing in project_overview.json before you start.`];
}
