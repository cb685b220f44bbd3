import { headline } from '../../../base/text.ts';
import type { Question } from '../../../generated/formats.ts';
import { targetOf } from '../../catalog/flow.ts';
import { type Answer, readAnswer } from '../../question/question.ts';
import { currentStep } from '../flow/position.ts';
import { approveChildren } from '../flow/subtask-lifecycle.ts';
import { FRESH_COUNTS, goTo, makeDue, NOWHERE, requestLanding, returnToWriter } from '../flow/transitions.ts';
import { note, progressIn, report, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { cancel } from './manual-status.ts';
import { settleProposal } from './proposals.ts';

/** Resumes the task that waits on `question`. An answer that the question does not take leaves it open. */
export function takeAnswer(tx: Transition, question: Question, text: string): void {
  if (question.kind === 'proposal') return settleProposal(tx, question, text);
  const task = tx.state.graph.tasks.get(question.taskId ?? '');
  if (task?.progress?.question !== question.id) return;
  const { taskId } = task;
  const answer = readAnswer(question, text);
  if (!answer) {
    const labels = (question.options ?? []).map(({ label }) => label).join(', ');
    return report(tx, {
      type: 'notice',
      taskId,
      text: `"${text}" does not answer ${question.id}. Choose one of: ${labels}.`,
    });
  }
  update(tx, taskId, { question: undefined, error: undefined });
  tx.effects.push({ type: 'closeQuestion', id: question.id, why: 'answered' });
  const by = (question.settled_by ?? 'person') === 'person' ? 'person' : 'coordinator';
  report(tx, { type: 'question_answered', taskId, questionId: question.id, answer: text, by });
  if (question.settled_by === 'dismissal') {
    const assumed = `Went on with no answer to: ${headline(question.question, 400)}`;
    update(tx, taskId, { assumptions: [...(progressIn(tx, taskId).assumptions ?? []), assumed] });
  }
  note(tx, taskId, { kind: 'answer', text: text.trim(), questions: [question.question] });
  act(tx, taskId, question, answer);
}

function act(tx: Transition, taskId: string, question: Question, { choice, words }: Answer): void {
  switch (question.kind) {
    case 'plan':
    case 'untrusted':
      // With no plan in hand, it was an attempt that waited to be allowed.
      if (choice === 'approve' && question.kind === 'untrusted' && progressIn(tx, taskId).outcome === undefined)
        return makeDue(tx, taskId, {
          untrusted: progressIn(tx, taskId).untrusted === 'unapproved' ? undefined : 'allowed',
        });
      if (choice === 'approve') return approveChildren(tx, taskId);
      return words === undefined
        ? cancel(tx, taskId)
        : makeDue(tx, taskId, { landing: undefined, rejected_plans: undefined });
    case 'change':
      if (choice === 'approve') return requestLanding(tx, taskId, { approved: true });
      if (words === undefined) return cancel(tx, taskId);
      returnToWriter(tx, taskId);
      return makeDue(tx, taskId, FRESH_COUNTS);
    case 'step': {
      const step = currentStep(tx.state, taskIn(tx, taskId));
      if (!step) return makeDue(tx, taskId);
      // A person has seen where it stands, so a long flow may go on.
      update(tx, taskId, { started: undefined, rejected_plans: undefined });
      return goTo(tx, taskId, targetOf(step, choice), `You chose "${choice}".`);
    }
    case 'blocked':
      if (choice === 'cancel') return cancel(tx, taskId);
      if (choice === 'allow') return requestLanding(tx, taskId, { secret_allowed: true });
      // With nothing to tell an agent, a halted landing is only tried again.
      if (progressIn(tx, taskId).landing === undefined) return makeDue(tx, taskId, { by_hand: undefined });
      if (words === undefined && choice !== 'remove') return requestLanding(tx, taskId);
      returnToWriter(tx, taskId);
      return makeDue(tx, taskId);
    case 'stuck':
      return choice === 'cancel' ? cancel(tx, taskId) : makeDue(tx, taskId, { ...FRESH_COUNTS, detour: undefined });
    case 'rewound':
      if (choice === 'keep') return setStatus(tx, taskId, 'Done', NOWHERE, { by: 'person' });
      return setStatus(
        tx,
        taskId,
        'Pending',
        { ...NOWHERE, ...FRESH_COUNTS, commit: undefined, rewound: false },
        { by: 'person' },
      );
    case 'asked':
    case 'request':
    case 'proposal':
      return;
  }
}
