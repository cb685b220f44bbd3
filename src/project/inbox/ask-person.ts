import { join } from 'node:path';
import type { Consulter } from '../../attempts/context.ts';
import { isAnswered, isOpen } from '../../core/question/question.ts';
import type { Question } from '../../generated/formats.ts';
import { isSameText } from '../../knowledge/terms.ts';
import { askUser } from '../../questions/ask.ts';
import { notify } from '../../questions/notify.ts';
import type { Layout } from '../../store/layout.ts';
import { readQuestions } from '../../store/question-files.ts';
import { shownPath } from '../../store/run-folder.ts';

interface UnansweredQuestion {
  question: string;
  taskId?: string;
  /** The answer that was too unsure, or why there was none. */
  guess: string;
  failure?: string;
}

/** Puts an agent's question in the inbox, once. Its task does not wait unless the agent says that it must. */
export async function askPerson(
  context: Consulter,
  { question: text, taskId, guess, failure }: UnansweredQuestion,
): Promise<{ questionId: string; next: string }> {
  const { layout, catalog } = context;
  let question = openQuestion(layout, text);
  const why = failure === undefined ? 'The answer is not sure enough' : `No answer was found (${failure})`;
  if (!question) {
    const details = [taskId && `${taskId} asks.`, guess ? `The best guess:\n${guess}` : `${why}.`]
      .filter(Boolean)
      .join(' ');
    question = askUser(context, {
      kind: 'asked',
      priority: 'P2',
      question: text,
      free_text: true,
      details,
      asked_by: taskId,
    });
    // The agent must get its reply in time, so a slow notify command is not awaited.
    if (catalog.config.notify) void notify(layout, catalog.config.notify, 'question', text, taskId);
  }
  const choice =
    'Go on with an assumption and list it in your result; or, if a wrong guess would be costly, report Blocked on a decision, with this very question in `questions`.';
  return {
    questionId: question.id,
    next: `${why}, so the question is in the person's inbox as ${question.id}.${taskId === undefined ? '' : ` ${choice}`}`,
  };
}

/** An answer that the user wrote into the question's file, and that no coordinator has taken in yet. */
export function answerInInbox(layout: Layout, text: string): { answer: string; sources: string[] } | undefined {
  const question = openQuestion(layout, text);
  if (!question || !isAnswered(question)) return undefined;
  const file = shownPath(layout, join(layout.questions, `${question.id}.json`));
  return { answer: question.answer.trim(), sources: [file] };
}

function openQuestion(layout: Layout, text: string): Question | undefined {
  return readQuestions(layout).questions.find(
    (other) => other.kind === 'asked' && isOpen(other) && isSameText(other.question, text),
  );
}
