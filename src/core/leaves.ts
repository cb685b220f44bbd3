import type { PlannedSubtask } from '../generated/formats.ts';
import type { Step } from './flow.ts';
import { detailsOf, hasParts } from './subtasks.ts';
import { toList } from './text.ts';

/** What a step that must plan holds against a plan. Only an outcome other than its first may come without one. */
export function leafErrorsAt(step: Step, outcome: string | undefined, planned: readonly PlannedSubtask[]): string[] {
  if (!step.must_plan && step.leaf_minutes === undefined) return [];
  const [first] = step.outcomes.keys();
  if (planned.length === 0 && (outcome === undefined || outcome === first))
    return ['There are none. This step must return its plan as planned_subtasks.'];
  return step.leaf_minutes === undefined ? [] : leafErrors(planned, step.leaf_minutes);
}

/** Why the subtasks that have no parts are not yet fit to hand to an agent. */
export function leafErrors(planned: readonly PlannedSubtask[], mostMinutes: number): string[] {
  return planned.flatMap((subtask, index) => {
    if (hasParts(subtask, planned)) return [];
    const { deliverable, acceptance_criteria: criteria, estimated_minutes: minutes } = detailsOf(subtask, planned);
    const faults = [
      (minutes ?? 0) > mostMinutes &&
        `is estimated at ${minutes} minutes, and the most is ${mostMinutes}. Split it into parts that each fit.`,
      !minutes && 'has no estimated_minutes.',
      !deliverable?.trim() &&
        'has no deliverable. Name the one thing that it produces; if there are several, split it.',
      toList(criteria).length === 0 && 'has no acceptance_criteria. Say what someone else could observe or measure.',
    ];
    return faults.flatMap((fault) => (fault ? `${subtask.taskId ?? `planned_subtasks[${index}]`} ${fault}` : []));
  });
}
