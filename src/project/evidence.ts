import { isDone } from '../core/statuses.ts';
import type { Task } from '../generated/formats.ts';
import type { JournalEntry } from '../store/journal.ts';

export interface Evidence {
  /** What the journal and the plan record of how it was checked. */
  evidence: string[];
  /** Why the checks do not vouch for it. */
  unproven?: string;
}

/** From a finished task's own journal entries. Claims nothing that was not recorded. */
export function evidenceOf(task: Task, story: readonly JournalEntry[]): Evidence {
  const [closing, earlier] = story
    .filter((entry) => entry.type === 'status_changed')
    .filter(({ from, to }) => isDone({ status: to }) && !isDone({ status: from }))
    .reverse();
  if (!closing) return { evidence: [], unproven: 'The journal has no record of its checks.' };
  if (closing.by === 'person') return { evidence: [], unproven: 'Its status was set by hand, with no check.' };

  // Only the last word of each judge counts, and none from before the task was run again.
  const verdicts = new Map<string, string>();
  for (const entry of story.slice(earlier ? story.indexOf(earlier) : 0)) {
    if (entry.type === 'checked' && !closing.evidence) verdicts.set('a check step', entry.reason);
    if (entry.type === 'attempt_ended' && entry.mode && entry.outcome)
      verdicts.set(entry.mode, `${entry.mode}: ${entry.outcome}`);
    if (entry.type === 'question_answered' && entry.by === 'person')
      verdicts.set('a person', `A person answered: ${entry.answer}`);
  }
  const { unproven, commit, no_changes: isUnchanged } = task.progress ?? {};
  const evidence = [
    ...(closing.evidence ?? (commit === undefined ? [] : ['No check ran on it as it landed.'])),
    ...verdicts.values(),
    ...(task.validation_result === undefined ? [] : [`A validator's verdict: ${task.validation_result}`]),
    ...(isUnchanged ? ['It needed no change.'] : []),
  ];
  return { evidence, unproven };
}
