import type { OpenQuestion } from '../protocol.ts';
import { keep, kept, useKept } from './place.ts';
import { type Project, roundOf } from './project.ts';

/** A half-typed answer holds its question, so that it can still be shown once the question has gone. */
interface Draft {
  question: string;
  text: string;
}

const KEY = 'answers';
const NONE: Record<string, Draft> = {};
/** The page may hear that a question is closed before it hears that its own answer closed it. */
const sending = new Set<string>();

export function setDraft(round: string, draft?: Draft): void {
  const all = { ...kept<typeof NONE>(KEY) };
  if (draft?.text) all[round] = draft;
  else delete all[round];
  keep(KEY, all);
}

export function useDraft(question: OpenQuestion): [string, (text: string) => void] {
  const round = roundOf(question);
  return [useKept(KEY, NONE)[0][round]?.text ?? '', (text) => setDraft(round, { question: question.question, text })];
}

/** The draft is kept unless `send` says that it was taken. */
export async function sendDraft(question: OpenQuestion, send: () => Promise<boolean>): Promise<boolean> {
  const round = roundOf(question);
  sending.add(round);
  const isTaken = await send();
  sending.delete(round);
  setDraft(round, isTaken ? undefined : kept<typeof NONE>(KEY)?.[round]);
  return isTaken;
}

/** The drafts whose questions were settled elsewhere, each with its round. */
export function useUnsentDrafts({ questions, dismissed }: Project): [string, Draft][] {
  const open = new Set([...questions, ...dismissed].map(roundOf));
  return Object.entries(useKept(KEY, NONE)[0]).filter(
    ([round, { text }]) => text.trim() !== '' && !open.has(round) && !sending.has(round),
  );
}
