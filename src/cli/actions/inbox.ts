import { plural } from '../../base/text.ts';
import type { TimedEvent } from '../../core/report/run-event.ts';
import type { Question } from '../../generated/formats.ts';
import { type Answered, answer, answerProposals, decideApproval, dismiss, inbox } from '../../project/inbox/inbox.ts';
import type { Call } from '../command.ts';
import { paint, print, problemLines, sanitised } from '../output.ts';
import { eventText } from '../views/events.ts';
import { answerHint, questionText } from '../views/question.ts';

const DISMISS_HINT = '`taskbus dismiss <id>` puts a question off for 30 minutes.';

export async function inboxCommand(call: Call, { all = false }: { all?: boolean }): Promise<void> {
  const waiting = inbox(call.project());
  const isInteractive = call.mayPrompt() && !all;
  if (!isInteractive || waiting.questions.length === 0) {
    return call.show(waiting, ({ questions, problems, dismissed }) => [
      ...problemLines(problems),
      ...questions
        .slice(0, all ? undefined : 1)
        .map((question) => `${questionText(question)}\n${answerHint(question)}\n`),
      questions.length === 0
        ? 'Nothing waits for you.'
        : paint.dim(
            `${plural(questions.length, 'question')} in all.${all || questions.length === 1 ? '' : ' --all prints every one.'}`,
          ),
      ...(questions.length > 0 ? [paint.dim(DISMISS_HINT)] : []),
      ...(dismissed > 0 ? [paint.dim(`${plural(dismissed, 'dismissed question')} will return.`)] : []),
    ]);
  }
  const { DISMISS, promptOrDismiss, STOP } = await import('../prompt.ts');
  print(problemLines(sanitised(waiting.problems)));
  const queue = [...waiting.questions];
  for (let question = queue.shift(); question; question = queue.shift()) {
    // An earlier answer may also have closed this question, if it asked the same thing.
    if (!inbox(call.project()).questions.some(({ id }) => id === question?.id)) continue;
    print(questionText(sanitised(question)));
    const text = await promptOrDismiss(question);
    if (text === STOP) return;
    if (text === DISMISS) await dismissCommand(call, question.id);
    if (typeof text !== 'string') continue;
    const answered = await answer(call.project(), question.id, text, listener(call, 'question_asked'));
    const next = nextQuestion(call, answered, waiting.questions);
    if (next) queue.unshift(next);
    else print(answeredText(sanitised(answered)));
  }
}

export async function answerCommand(call: Call, id: string, text: string): Promise<void> {
  const known = inbox(call.project()).questions;
  await call.show(await answer(call.project(), id, text, listener(call, 'question_asked')), (answered) =>
    answeredText({ ...answered, follow_up: sanitised(nextQuestion(call, answered, known)) }),
  );
}

export async function dismissCommand(call: Call, id: string): Promise<void> {
  await call.show(await dismiss(call.project(), id, listener(call)), ({ not_before: returns, follow_up: next }) => {
    if (next) return `${questionText(next)}\n${answerHint(next)}`;
    return returns
      ? 'Dismissed. It returns in 30 minutes.'
      : 'Dismissed for good. The work goes on without more from you.';
  });
}

export async function approvalCommand(
  call: Call,
  id: string | undefined,
  choice: 'approve' | 'reject',
  note: string,
): Promise<void> {
  await call.show(await decideApproval(call.project(), id, choice, note, listener(call)), answeredText);
}

export async function decideAllCommand(
  call: Call,
  id: string | undefined,
  choice: 'approve' | 'reject',
): Promise<void> {
  await call.show(
    await answerProposals(call.project(), choice, { id, onEvent: listener(call) }),
    ({ questionIds, coordinator_running: isRunning }) =>
      questionIds.length === 0
        ? `No open proposal offers "${choice}". \`taskbus inbox\` shows what is asked.`
        : `${choice === 'approve' ? 'Approved' : 'Rejected'} ${plural(questionIds.length, 'proposal')}. ${isRunning ? 'The run takes it' : '`taskbus run` goes on'} from here.`,
  );
}

/** Prints the events of applying an answer, such as a landing. The caller shows those of the type `shownLater`. */
function listener({ json }: Call, shownLater?: TimedEvent['type']): (event: TimedEvent) => void {
  return (event) => {
    if (json || event.type === 'question_answered' || event.type === shownLater) return;
    print(eventText(sanitised(event)) ?? '');
  };
}

/** Finds the question that an answer leads to: a follow-up, or the task's next `ask` step. */
function nextQuestion(call: Call, answered: Answered, known: readonly Question[]): Question | undefined {
  if (answered.follow_up || answered.status !== 'Blocked') return answered.follow_up;
  return inbox(call.project()).questions.find(
    ({ id, taskId }) => taskId === answered.taskId && !known.some((other) => other.id === id),
  );
}

function answeredText({ taskId, status, coordinator_running: isRunning, follow_up: next }: Answered): string {
  if (next) return `${questionText(next)}\n${answerHint(next)}`;
  if (isRunning) return 'Answered. The run takes it from here.';
  const goesOn = status === undefined || status === 'Pending' || status === 'In Progress';
  return goesOn ? 'Answered. `taskbus run` goes on from here.' : `Answered. ${taskId} is ${status}.`;
}
