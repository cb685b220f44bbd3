import { headline } from '../base/text.ts';
import type { Config } from '../core/catalog/catalog.ts';
import { inWords, isAnswered, isDecision, isOpen } from '../core/question/question.ts';
import type { Question } from '../generated/formats.ts';
import { type Note, readNotes } from '../knowledge/notes.ts';
import { decisionsOn, questionOf, similarDecisions } from '../knowledge/recall.ts';
import { isSameText } from '../knowledge/terms.ts';
import type { Layout } from '../store/layout.ts';
import { closeQuestion, readQuestions } from '../store/question-files.ts';
import { readThread } from '../store/threads.ts';

/** Answers a task's question if the user has decided it before. Otherwise it shows their answers to similar ones. */
export function withMemory(layout: Layout, config: Config, question: Question): Question {
  if (!isDecision(question)) return question;
  if (question.taskId === undefined) return withEarlierAnswers(layout, config, question);
  for (const twin of twinsOf(layout, question))
    if (twin.kind === 'asked') closeQuestion(layout, twin.id, `asked again as ${question.id}`);
  return fromMemory(layout, question) ?? withEarlierAnswers(layout, config, question);
}

/** A task that has had the remembered answer and asks again was not helped by it, so the user is asked. */
export function fromMemory(layout: Layout, question: Question): Question | undefined {
  const decided = decisionsOn(readNotes(layout).notes, question.question);
  const thread = decided.length > 0 && question.taskId !== undefined ? readThread(layout, question.taskId) : [];
  const wasTold = thread.some(
    ({ kind, questions }) => kind === 'answer' && questions?.some((asked) => isSameText(asked, question.question)),
  );
  if (decided.length === 0 || wasTold) return undefined;
  return { ...question, answer: inWords(question, textOf(decided)), settled_by: 'memory' };
}

/** Adds to the details what the user said to similar questions, in this project and in the others. */
function withEarlierAnswers(layout: Layout, config: Config, question: Question): Question {
  const similar = similarDecisions(readNotes(layout, config.knowledge_folders).notes, question.question);
  if (similar.length === 0) return question;
  return { ...question, details: [question.details, ...similar.map(earlierAnswer)].filter(Boolean).join('\n\n') };
}

/** The other unanswered questions that ask for the same decision. */
export function twinsOf(layout: Layout, { id, question }: Question): Question[] {
  return readQuestions(layout).questions.filter(
    (other) =>
      other.id !== id &&
      isDecision(other) &&
      isOpen(other) &&
      !other.earlier &&
      !isAnswered(other) &&
      isSameText(other.question, question),
  );
}

export function earlierAnswer(note: Note): string {
  return `On ${note.date}, to "${headline(questionOf(note))}", you answered:\n${note.text}\n(${note.file})`;
}

export function textOf(notes: readonly Note[]): string {
  return notes.map(({ text }) => text).join('\n\n');
}
