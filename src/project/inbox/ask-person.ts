import { join } from 'node:path';
import type { Consulter } from '../../attempts/context.ts';
import { digestOf } from '../../base/digest.ts';
import { withoutUndefined } from '../../base/text.ts';
import { isAnswered } from '../../core/question/question.ts';
import type { Question } from '../../generated/formats.ts';
import { isSameText } from '../../knowledge/terms.ts';
import { withEarlierAnswers } from '../../questions/memory.ts';
import { notify } from '../../questions/notify.ts';
import type { Layout } from '../../store/layout.ts';
import { readQuestions, writeQuestion } from '../../store/question-files.ts';
import { shownPath } from '../../store/run-folder.ts';

interface Unsettled {
  question: string;
  taskId?: string;
  /** The answer that was too unsure, or why there was none. */
  guess: string;
  failure?: string;
}

/** Puts an agent's question in the inbox, once. Its task does not wait unless the agent says that it must. */
export async function askPerson(
  { layout, catalog, emit }: Consulter,
  { question: text, taskId, guess, failure }: Unsettled,
): Promise<{ questionId: string; next: string }> {
  let question = openQuestion(layout, text);
  const why = failure === undefined ? 'The answer is not sure enough' : `No answer was found (${failure})`;
  if (!question) {
    const askedAt = new Date().toISOString();
    question = withEarlierAnswers(
      layout,
      catalog.config,
      withoutUndefined<Question>({
        id: `q-${digestOf([text, askedAt]).slice(0, 8)}`,
        kind: 'asked',
        priority: 'P2',
        question: text,
        free_text: true,
        answer: '',
        details: [taskId && `${taskId} asks.`, guess ? `The best guess:\n${guess}` : `${why}.`]
          .filter(Boolean)
          .join(' '),
        asked_by: taskId,
        asked_at: askedAt,
      }),
    );
    writeQuestion(layout, question);
    emit({ type: 'question_asked', taskId, question });
    // The asker has been promised an answer in time, and the command may be slow.
    if (catalog.config.notify) void notify(layout, catalog.config.notify, 'question', text, taskId);
  }
  const choice =
    'Go on with an assumption and list it in your result; or, if a wrong guess would be costly, report Blocked on a decision, with this very question in `questions`.';
  return {
    questionId: question.id,
    next: `${why}, so the question is in the person's inbox as ${question.id}.${taskId === undefined ? '' : ` ${choice}`}`,
  };
}

/** An answer that the person wrote into the question's file, and that no coordinator has taken in yet. */
export function answerInInbox(layout: Layout, text: string): { answer: string; sources: string[] } | undefined {
  const question = openQuestion(layout, text);
  if (!question || !isAnswered(question)) return undefined;
  const file = shownPath(layout, join(layout.questions, `${question.id}.json`));
  return { answer: question.answer.trim(), sources: [file] };
}

function openQuestion(layout: Layout, text: string): Question | undefined {
  return readQuestions(layout).questions.find(
    ({ kind, closed, question }) => kind === 'asked' && !closed && isSameText(question, text),
  );
}
