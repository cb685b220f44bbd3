import type { Proposal, Task } from '../../../generated/formats.ts';
import { planSubtasks } from '../../plan/subtasks.ts';
import { optionsOf } from '../../question/proposal.ts';
import type { State } from '../state.ts';
import { type Transition, update } from '../transition.ts';
import { postQuestion } from './questions.ts';

/** What is wrong with the subtasks that a result's proposals carry. */
export function proposalErrors(state: State, task: Task, proposals: readonly Proposal[]): string[] {
  return proposals.flatMap((proposal, index) =>
    optionsOf(proposal).flatMap(({ change }) => {
      const plan = change?.add_tasks && planSubtasks(state, task, change.add_tasks);
      return plan && !plan.ok ? plan.errors.map((error) => `proposals[${index}]: ${error}`) : [];
    }),
  );
}

/** Asks about each proposal. The task goes on once all are answered and the accepted subtasks have finished. */
export function askProposals(tx: Transition, taskId: string, proposals: readonly Proposal[]): void {
  const ids = proposals.map((proposal) => {
    const { question, details, sure } = proposal;
    return postQuestion(tx, taskId, { kind: 'proposal', question, options: optionsOf(proposal), details, sure });
  });
  if (ids.length > 0) update(tx, taskId, { proposals: ids });
}
