import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { type Problem, TaskbusError, valueOrThrow } from '../base/problem.ts';
import { isOpen } from '../core/question/question.ts';
import { parseQuestion, spliceQuestion } from '../formats/question.ts';
import type { Question, Task } from '../generated/formats.ts';
import { namesIn, readIfPresent, writeDurably } from '../platform/files.ts';
import type { Layout } from './layout.ts';
import { shownPath } from './run-folder.ts';

/**
 * Reads every question, P1 first and then the oldest. An unreadable file is reported, and the others are still read.
 */
export function readQuestions(layout: Layout): { questions: Question[]; problems: Problem[] } {
  const questions: Question[] = [];
  const problems: Problem[] = [];
  for (const name of namesIn(layout.questions).filter((file) => /^[^.].*\.json$/.test(file))) {
    const path = join(layout.questions, name);
    try {
      const bytes = readIfPresent(path, LIMITS.fileBytes);
      // A question is found by its file's name, so that is its id.
      if (bytes)
        questions.push({ ...valueOrThrow(parseQuestion(bytes, shownPath(layout, path))), id: name.slice(0, -5) });
    } catch (error) {
      if (!(error instanceof TaskbusError)) throw error;
      problems.push(...error.problems);
    }
  }
  // The proposals of one result share a time, so their numbers break the tie.
  const order = ({ priority = 'P3', asked_at: asked = '', id }: Question): string =>
    `${priority}${asked} ${id.replace(/\d+$/, (number) => number.padStart(9, '0'))}`;
  return { questions: questions.sort((a, b) => (order(a) < order(b) ? -1 : Number(order(a) > order(b)))), problems };
}

export function writeQuestion(layout: Layout, question: Question): void {
  writeDurably(pathOf(layout, question.id), `${JSON.stringify(question, null, 2)}\n`);
}

/** Changes the fields and nothing else. A file that is gone or broken is left as it is. */
export function amendQuestion(layout: Layout, id: string, fields: Partial<Question>): void {
  const path = pathOf(layout, id);
  const bytes = readIfPresent(path, LIMITS.fileBytes);
  if (bytes && parseQuestion(bytes, path).ok) writeDurably(path, spliceQuestion(bytes, fields));
}

export function closeQuestion(layout: Layout, id: string, why: string): void {
  amendQuestion(layout, id, { closed: `${new Date().toISOString()}: ${why}` });
}

/** Closes the questions whose task left the plan while no coordinator was there to see it. */
export function closeStrayQuestions(layout: Layout, tasks: readonly Task[]): void {
  for (const { id } of strayQuestions(readQuestions(layout).questions, tasks))
    closeQuestion(layout, id, 'its task was removed');
}

/** The questions that are not marked closed although their task has left the plan. */
export function strayQuestions(questions: readonly Question[], tasks: readonly Task[]): Question[] {
  const byId = new Map(tasks.map((task) => [task.taskId, task]));
  return questions.filter(
    (question) =>
      question.taskId !== undefined && !byId.has(question.taskId) && isOpen(question) && !isOpen(question, byId),
  );
}

function pathOf(layout: Layout, id: string): string {
  return join(layout.questions, `${id.replace(/[/\\]/g, '_')}.json`);
}
