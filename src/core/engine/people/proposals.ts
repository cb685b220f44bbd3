import { withoutUndefined } from '../../../base/text.ts';
import type { Proposal, Question, Task } from '../../../generated/formats.ts';
import { planSubtasks } from '../../plan/subtasks.ts';
import { optionsOf } from '../../question/proposal.ts';
import { freshId, type State } from '../state.ts';
import { note, report, type Transition, taskIn, update } from '../transition.ts';

/** What is wrong with the subtasks that a result's proposals carry. */
export function proposalErrors(state: State, task: Task, proposals: readonly Proposal[]): string[] {
  return proposals.flatMap((proposal, index) =>
    optionsOf(proposal).flatMap(({ change }) => {
      const plan = change?.add_tasks && planSubtasks(state, task, change.add_tasks);
      return plan && !plan.ok ? plan.errors.map((error) => `proposals[${index}]: ${error}`) : [];
    }),
  );
}

/** Asks about each. The task goes on once all are settled and the subtasks that were accepted have finished. */
export function askProposals(tx: Transition, taskId: string, proposals: readonly Proposal[]): void {
  const questions = proposals.map(
    (proposal): Question =>
      withoutUndefined({
        id: `q-${freshId(tx.state)}`,
        taskId,
        kind: 'proposal',
        priority: taskIn(tx, taskId).priority ?? 'P3',
        question: proposal.question,
        options: optionsOf(proposal),
        answer: '',
        details: proposal.details,
        sure: proposal.sure,
        asked_at: new Date(tx.now).toISOString(),
      }),
  );
  for (const question of questions) {
    tx.effects.push({ type: 'ask', question });
    report(tx, { type: 'question_asked', taskId, question });
  }
  if (questions.length > 0) update(tx, taskId, { proposals: questions.map(({ id }) => id) });
}

/** The chosen option's change has been made. */
export function settleProposal(tx: Transition, { id, taskId, question }: Question, answer: string): void {
  tx.effects.push({ type: 'closeQuestion', id, why: 'answered' });
  report(tx, { type: 'question_answered', taskId, questionId: id, answer, by: 'person' });
  const open = tx.state.graph.tasks.get(taskId ?? '')?.progress?.proposals;
  if (taskId === undefined || !open?.includes(id)) return;
  note(tx, taskId, { kind: 'answer', text: answer.trim(), questions: [question] });
  update(tx, taskId, { proposals: open.length > 1 ? open.filter((other) => other !== id) : undefined });
}
