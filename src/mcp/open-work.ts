import { headline } from '../base/text.ts';
import { isClosed } from '../core/plan/statuses.ts';
import { changeLines } from '../core/question/proposal.ts';
import type { Question } from '../generated/formats.ts';
import { inbox } from '../project/inbox/inbox.ts';
import type { Status } from '../project/read/status.ts';
import type { Layout } from '../store/layout.ts';

/** Lists are capped, because they go into a model's context and a plan may be long. */
export const MOST_LISTED = 50;

/** Lists the unfinished tasks with their reasons, and the user's open questions. */
export function openWork(layout: Layout, { tasks }: Status): { open: object[]; questions: object[] } {
  return {
    open: tasks
      .filter((task) => !isClosed(task))
      .slice(0, MOST_LISTED)
      .map(({ taskId, status, description, reason, remedy }) => ({
        taskId,
        status,
        description: headline(description),
        reason,
        remedy,
      })),
    questions: inbox(layout).questions.slice(0, MOST_LISTED).map(questionShown),
  };
}

export function questionShown({ id, taskId, question, details, options, free_text }: Question): object {
  const choices = options?.map(({ label, description, change }) => ({
    label,
    description,
    changes: change && changeLines(change),
  }));
  return { id, taskId, question, details, options: choices, free_text };
}
