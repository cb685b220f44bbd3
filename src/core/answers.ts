import type { Question } from '../generated/formats.ts';
import { approveChildren } from './family.ts';
import { targetOf } from './flow.ts';
import { FRESH_COUNTS, goTo, makeDue, NOWHERE, requestLanding, returnToWriter } from './moves.ts';
import { cancel } from './orders.ts';
import { currentStep } from './position.ts';
import { settleProposal } from './proposals.ts';
import { type Answer, readAnswer } from './questions.ts';
import { headline } from './text.ts';
import { note, progressIn, report, setStatus, type Turn, taskIn, update } from './turn.ts';

/** Resumes the task that waits on `question`. An answer that the question does not take leaves it open. */
export function takeAnswer(turn: Turn, question: Question, text: string): void {
  if (question.kind === 'proposal') return settleProposal(turn, question, text);
  const task = turn.state.graph.tasks.get(question.taskId ?? '');
  if (task?.progress?.question !== question.id) return;
  const { taskId } = task;
  const answer = readAnswer(question, text);
  if (!answer) {
    const labels = (question.options ?? []).map(({ label }) => label).join(', ');
    return report(turn, {
      type: 'notice',
      taskId,
      text: `"${text}" does not answer ${question.id}. Choose one of: ${labels}.`,
    });
  }
  update(turn, taskId, { question: undefined, error: undefined });
  turn.effects.push({ type: 'closeQuestion', id: question.id, why: 'answered' });
  const by = (question.settled_by ?? 'person') === 'person' ? 'person' : 'coordinator';
  report(turn, { type: 'question_answered', taskId, questionId: question.id, answer: text, by });
  if (question.settled_by === 'dismissal') {
    const assumed = `Went on with no answer to: ${headline(question.question, 400)}`;
    update(turn, taskId, { assumptions: [...(progressIn(turn, taskId).assumptions ?? []), assumed] });
  }
  note(turn, taskId, { kind: 'answer', text: text.trim(), questions: [question.question] });
  act(turn, taskId, question, answer);
}

function act(turn: Turn, taskId: string, question: Question, { choice, words }: Answer): void {
  switch (question.kind) {
    case 'plan':
    case 'untrusted':
      // With no plan in hand, it was an attempt that waited to be allowed.
      if (choice === 'approve' && question.kind === 'untrusted' && progressIn(turn, taskId).outcome === undefined)
        return makeDue(turn, taskId, {
          untrusted: progressIn(turn, taskId).untrusted === 'unapproved' ? undefined : 'allowed',
        });
      if (choice === 'approve') return approveChildren(turn, taskId);
      return words === undefined
        ? cancel(turn, taskId)
        : makeDue(turn, taskId, { landing: undefined, rejected_plans: undefined });
    case 'change':
      if (choice === 'approve') return requestLanding(turn, taskId, { approved: true });
      if (words === undefined) return cancel(turn, taskId);
      returnToWriter(turn, taskId);
      return makeDue(turn, taskId, FRESH_COUNTS);
    case 'step': {
      const step = currentStep(turn.state, taskIn(turn, taskId));
      if (!step) return makeDue(turn, taskId);
      // A person has seen where it stands, so a long flow may go on.
      update(turn, taskId, { started: undefined, rejected_plans: undefined });
      return goTo(turn, taskId, targetOf(step, choice), `You chose "${choice}".`);
    }
    case 'blocked':
      if (choice === 'cancel') return cancel(turn, taskId);
      if (choice === 'allow') return requestLanding(turn, taskId, { secret_allowed: true });
      // With nothing to tell an agent, a halted landing is only tried again.
      if (progressIn(turn, taskId).landing === undefined) return makeDue(turn, taskId, { by_hand: undefined });
      if (words === undefined && choice !== 'remove') return requestLanding(turn, taskId);
      returnToWriter(turn, taskId);
      return makeDue(turn, taskId);
    case 'stuck':
      return choice === 'cancel' ? cancel(turn, taskId) : makeDue(turn, taskId, { ...FRESH_COUNTS, detour: undefined });
    case 'rewound':
      if (choice === 'keep') return setStatus(turn, taskId, 'Done', NOWHERE, { by: 'person' });
      return setStatus(
        turn,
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
