import { mayAssume } from '../../core/question/question.ts';
import type { TimedEvent } from '../../core/report/run-event.ts';
import { refuseAttempt, saveAnswers } from '../../questions/answer.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { amendQuestion } from '../../store/question-files.ts';
import { type Answered, actOn, answer, findQuestion } from './inbox.ts';

const AWAY_MS = 30 * 60 * 1000;
const MOST_DISMISSALS = 3;
const GO_ON =
  'No answer will come: the person has dismissed this question three times. Take the likeliest reading, list it under `assumptions`, and go on.';

export interface Dismissed extends Partial<Answered> {
  questionId: string;
  dismissals: number;
  /** When it returns. Absent if it does not, and the agent goes on with an assumption. */
  not_before?: string;
}

/** Puts a question off for 30 minutes. The third time, the agent goes on without it, if that is safe. */
export async function dismiss(layout: Layout, id: string, onEvent?: (event: TimedEvent) => void): Promise<Dismissed> {
  refuseAttempt(layout);
  const question = findQuestion(layout, id);
  const { id: questionId, taskId } = question;
  const dismissals = (question.dismissals ?? 0) + 1;
  if (dismissals < MOST_DISMISSALS || !mayAssume(question)) {
    const notBefore = new Date(Date.now() + AWAY_MS).toISOString();
    amendQuestion(layout, questionId, { dismissals, not_before: notBefore });
    journalCommand(layout, [{ type: 'notice', taskId, text: `${questionId} was dismissed until ${notBefore}.` }]);
    return { questionId, taskId, dismissals, not_before: notBefore };
  }
  const { FINAL } = await import('../../questions/screen.ts');
  // Only the follow-up is dismissed. The user's earlier answer is better than an assumption.
  if (question.earlier?.length)
    return { ...(await answer(layout, questionId, question.contradicts ? 'both' : FINAL, onEvent)), dismissals };
  await saveAnswers(layout, [question], GO_ON, { dismissals, settled_by: 'dismissal' });
  return { ...(await actOn(layout, question, GO_ON, onEvent)), dismissals };
}
