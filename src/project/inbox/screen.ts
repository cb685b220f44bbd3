import { consulting } from '../../attempts/consultations/from-command.ts';
import { valueOrThrow } from '../../base/problem.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { needsScreening } from '../../core/question/question.ts';
import type { Question } from '../../generated/formats.ts';
import { screenAnswer } from '../../questions/screen.ts';
import type { Layout } from '../../store/layout.ts';
import { amendQuestion } from '../../store/question-files.ts';

/** Writes an answer into its question, or else returns the follow-up, which whoever answered then sees at once. */
export async function screen(layout: Layout, question: Question, text: string): Promise<Question | undefined> {
  const catalog = valueOrThrow(loadCatalog(layout));
  if (!needsScreening(question, text, catalog.config.clarity))
    return void amendQuestion(layout, question.id, { answer: text });
  return consulting({ layout, catalog, taskId: question.taskId }, (consulter) =>
    screenAnswer(consulter, question, text, new AbortController().signal),
  );
}
