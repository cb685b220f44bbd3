import { SURE_ENOUGH } from '../core/report/result.ts';
import type { Note } from './notes.ts';
import { DECISION } from './save.ts';
import { isSameText, similarity, termsOf } from './terms.ts';

const SIMILAR = 0.6;
const MOST_SIMILAR = 3;
const VERDICT =
  /^\W*(?:n|no|y|yes|yep|ok|okay|sure|fine|approved?|agreed?|go ahead|go on|proceed|continue|do it|lgtm)\b/i;
const ASKS_APPROVAL =
  /\b(?:approv\w*|confirm|permission|proceed|go ahead|ok|okay|all right|(?:may|can|shall) i|th(?:is|ese|at) (?:change|plan|diff|patch|approach)\w*)\b/i;

const NEGATION = /\b(?:no|not|never|without|instead|avoid)\b|n['’]t\b/i;

/** Whether the question only asks for approval. Such an answer applies once, and is not remembered as a decision. */
export function isApproval(question: string, answer: string): boolean {
  return ASKS_APPROVAL.test(question) && VERDICT.test(answer);
}

/** Finds the user's decisions on exactly this question. */
export function decisionsOn(notes: readonly Note[], question: string): Note[] {
  const decided = notes.filter((note) => note.kind === DECISION && isSameText(questionOf(note), question));
  return decided.some(({ text }) => isApproval(question, text)) ? [] : decided;
}

/** Finds the decisions on this question and on similar ones, the most similar first. */
export function similarDecisions(notes: readonly Note[], question: string): Note[] {
  return notes
    .filter((note) => note.kind === DECISION)
    .map((note) => ({
      note,
      score: isSameText(questionOf(note), question) ? 2 : similarity(questionOf(note), question),
    }))
    .filter(({ score }) => score >= SIMILAR)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SIMILAR)
    .map(({ note }) => note);
}

/** Finds the decisions on similar questions that disagree with `answer`, unless that answer is already recorded. */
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

/** Whether one text says what the other does, perhaps in more detail. In doubt they differ, and the user is asked. */
function agree(a: string, b: string): boolean {
  const [fewer = [], more = []] = [termsOf(a), termsOf(b)].sort((one, other) => one.length - other.length);
  const isWithin = fewer.length > 0 && fewer.every((term) => more.includes(term));
  return isSameText(a, b) || (isWithin && !NEGATION.test(a) && !NEGATION.test(b));
}
