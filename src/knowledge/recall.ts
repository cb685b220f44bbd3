import { SURE_ENOUGH } from '../core/confidence.ts';
import type { Note } from './notes.ts';
import { DECISION } from './save.ts';
import { isSameText, likeness } from './terms.ts';

const SIMILAR = 0.6;
const MOST_SIMILAR = 3;
const ASSENT = /^\W*(?:y|yes|yep|ok|okay|sure|fine|approved?|agreed?|go ahead|go on|proceed|continue|do it|lgtm)\b/i;
const ASKS_LEAVE =
  /\b(?:approv\w*|confirm|permission|proceed|go ahead|ok|okay|all right|(?:may|can|shall) (?:i|we)|th(?:is|ese|at) (?:change|plan|diff|patch|approach)\w*)\b/i;

/** What the person has decided on this very question. Leave that was given once was given for that one thing. */
export function decisionsOn(notes: readonly Note[], question: string): Note[] {
  const decided = notes.filter((note) => note.kind === DECISION && isSameText(questionOf(note), question));
  return ASKS_LEAVE.test(question) && decided.some(({ text }) => ASSENT.test(text)) ? [] : decided;
}

/** The decisions on this question and on those like it, the likest first. */
export function similarDecisions(notes: readonly Note[], question: string): Note[] {
  return notes
    .filter((note) => note.kind === DECISION)
    .map((note) => ({
      note,
      score: isSameText(questionOf(note), question) ? 2 : likeness(questionOf(note), question),
    }))
    .filter(({ score }) => score >= SIMILAR)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SIMILAR)
    .map(({ note }) => note);
}

/** The earlier answers to this question. One holds only for the `repository` that it was given for. */
export function answersTo(notes: readonly Note[], question: string): Note[] {
  return notes.filter(
    (note) =>
      note.repository !== undefined &&
      (note.confidence ?? SURE_ENOUGH) >= SURE_ENOUGH &&
      isSameText(questionOf(note), question),
  );
}

export function questionOf({ question, title }: Note): string {
  return question ?? title;
}
