import { choiceOf } from '../../core/proposals.ts';
import type { Question, Task } from '../../generated/formats.ts';
import type { Layout } from '../../store/layout.ts';
import { readQuestions } from '../../store/question-files.ts';

export function isChore({ progress }: Task): boolean {
  return progress?.origin === 'chore';
}

/** The proposals of tasks that a person has turned down. They are not made again while their files are kept. */
export function rejectedProposals(layout: Layout): Question[] {
  return readQuestions(layout).questions.filter(
    (question) => question.kind === 'proposal' && question.taskId !== undefined && choiceOf(question) === 'reject',
  );
}
