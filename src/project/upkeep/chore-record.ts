import { chosenOption } from '../../core/proposals.ts';
import type { Question, Result, Task } from '../../generated/formats.ts';
import type { Layout } from '../../store/layout.ts';
import { readQuestions } from '../../store/question-files.ts';
import { ResultFiles, readResult } from '../../store/result-files.ts';

/** What the task's last mode reported. A command's result never replaces it. */
export function resultOf(layout: Layout, taskId: string, files = new ResultFiles(layout)): Result | undefined {
  const [path] = files.pathsOf(taskId);
  const read = path === undefined ? undefined : readResult(path, path, taskId);
  return read && 'result' in read ? read.result : undefined;
}

export function isChore({ progress }: Task): boolean {
  return progress?.origin === 'chore';
}

/** The proposals of tasks that a person has turned down. They are not made again while their files are kept. */
export function rejectedProposals(layout: Layout): Question[] {
  return readQuestions(layout).questions.filter(
    (question) =>
      question.kind === 'proposal' &&
      question.taskId !== undefined &&
      chosenOption(question, question.answer ?? '')?.label === 'reject',
  );
}
