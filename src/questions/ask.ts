import type { Consulter } from '../attempts/context.ts';
import type { Config } from '../core/catalog/catalog.ts';
import type { NewQuestion } from '../core/question/question.ts';
import { isAnswered, newQuestion } from '../core/question/question.ts';
import type { RunEvent } from '../core/report/run-event.ts';
import type { Question } from '../generated/formats.ts';
import type { Layout } from '../store/layout.ts';
import { writeQuestion } from '../store/question-files.ts';
import { withMemory } from './memory.ts';

/** Writes a new question's file, with what the user has said to such questions before. Returns it as written. */
export function saveQuestion(layout: Layout, config: Config, question: Question): Question {
  const saved = withMemory(layout, config, question);
  writeQuestion(layout, saved);
  return saved;
}

/** Tells the user of a saved question, unless an earlier decision has answered it. */
export function announceQuestion(emit: (event: RunEvent) => void, question: Question): void {
  if (!isAnswered(question)) emit({ type: 'question_asked', taskId: question.taskId ?? question.asked_by, question });
}

/** Asks a question that no task waits for. */
export function askUser(
  { layout, catalog, emit }: Pick<Consulter, 'layout' | 'catalog' | 'emit'>,
  asking: NewQuestion,
): Question {
  const question = saveQuestion(layout, catalog.config, newQuestion(asking, Date.now()));
  announceQuestion(emit, question);
  return question;
}
