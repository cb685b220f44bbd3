import { SURE_ENOUGH } from '../core/report/result.ts';
import type { Note } from './notes.ts';
import { DECISION } from './save.ts';
import { isSameText, likeness, termsOf } from './terms.ts';

const SIMILAR = 0.6;
const MOST_SIMILAR = 3;
const VERDICT =
  /^\W*(?:n|no|y|yes|yep|ok|okay|sure|fine|approved?|agreed?|go ahead|go on|proceed|continue|do it|lgtm)\b/i;
const ASKS_LEAVE =
  /\b(?:approv\w*|confirm|permission|proceed|go ahead|ok|okay|all right|(?:may|can|shall) i|th(?:is|ese|at) (?:change|plan|diff|patch|approach)\w*)\b/i;

const NEGATION = /\b(?:no|not|never|without|instead|avoid)\b|n['’]t\b/i;

/** An agent asked for approval as if it were a decision. The verdict holds for that one thing, and is not remembered. */
export function isLeave(question: string, answer: string): boolean {
  return ASKS_LEAVE.test(question) && VERDICT.test(answer);
}

/** What the person has decided on this very question. */
export function decisionsOn(notes: readonly Note[], question: string): Note[] {
  const decided = notes.filter((note) => note.kind === DECISION && isSameText(questionOf(note), question));
  return decided.some(({ text }) => isLeave(question, text)) ? [] : decided;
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

/** The decisions on like questions that say something else, unless one that agrees was already kept beside them. */
export function contradicted(notes: readonly Note[], question: string, answer: string): Note[] {
  const similar = similarDecisions(notes, question);
  const isKnown = similar.some((note) => isSameText(questionOf(note), question) && isSameText(note.text, answer));
  return isKnown ? [] : similar.filter(({ text }) => !agree(text, answer));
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

/** One says what the other does, perhaps with more detail. In doubt they differ, and the person is asked. */
function agree(a: string, b: string): boolean {
  const [fewer = [], more = []] = [termsOf(a), termsOf(b)].sort((one, other) => one.length - other.length);
  const isWithin = fewer.length > 0 && fewer.every((term) => more.includes(term));
  return isSameText(a, b) || (isWithin && !NEGATION.test(a) && !NEGATION.test(b));
}
