import type { Config } from '../core/catalog.ts';
import { headline } from '../core/text.ts';
import type { Question } from '../generated/formats.ts';
import type { Layout } from '../store/layout.ts';
import { type Note, readNotes } from './notes.ts';
import { questionOf, similarDecisions } from './recall.ts';

/** Shows, in its details, what the person said to questions like it, here and in the other projects. */
export function withEarlierAnswers(layout: Layout, config: Config, question: Question): Question {
  const similar = similarDecisions(readNotes(layout, config.knowledge_folders).notes, question.question);
  if (similar.length === 0) return question;
  return { ...question, details: [question.details, ...similar.map(earlierAnswer)].filter(Boolean).join('\n\n') };
}

export function earlierAnswer(note: Note): string {
  return `On ${note.date}, to "${headline(questionOf(note))}", you answered:\n${note.text}\n(${note.file})`;
}
