import type { Report } from './attempt.ts';

/** The attempt's progress. Code records it, because a model that is stuck or out of context cannot be asked for it. */
export interface Work {
  /** The files that `write` and `edit` changed. */
  changed: string[];
  /** The latest tool calls, a line each. */
  steps: string[];
  /** What the model said last. */
  note: string;
}

const MOST_STEPS = 30;

export function recordStep(work: Work, step: string): void {
  work.steps = [...work.steps, step].slice(-MOST_STEPS);
}

export function summaryOf({ changed, steps, note }: Work): string {
  return [
    changed.length > 0 && `Files changed: ${changed.join(', ')}`,
    steps.length > 0 && `Latest steps:\n${steps.map((step) => `- ${step}`).join('\n')}`,
    note && `Last note from the model:\n${note}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function partialReport(work: Work, why: string): Report {
  return {
    status: 'Failed',
    error_message: why,
    summary: summaryOf(work) || 'Nothing was done.',
    output_references: work.changed,
    remaining: [work.steps.length > 0 ? 'Check the work so far against the task, and finish it.' : 'The whole task.'],
  };
}
