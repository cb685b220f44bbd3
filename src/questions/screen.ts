import { followUpOn } from '../attempts/consultations/clarity.ts';
import type { Consulter } from '../attempts/context.ts';
import { withoutUndefined } from '../base/text.ts';
import { inWords, isDecision, readAnswer } from '../core/question/question.ts';
import type { Exchange, Question } from '../generated/formats.ts';
import { type Note, readNotes } from '../knowledge/notes.ts';
import { contradicted, isApproval } from '../knowledge/recall.ts';
import { DECISION, saveNote } from '../knowledge/save.ts';
import { amendQuestion, readQuestions } from '../store/question-files.ts';
import { addToThread } from '../store/threads.ts';
import { earlierAnswer, fromMemory, textOf, twinsOf } from './memory.ts';

export const FINAL = "that's final";
const SAYS_FINAL =
  /^\W*that(?:['’]?s| is) final\b[\s.,:;!-]*|(?:[\s,;:—-]{1,3}(?:and )?)\(?that(?:['’]?s| is) final\W{0,3}$/i;
const RECONCILE = [
  { label: 'keep', description: 'Keep the earlier answer, and go by it.' },
  { label: 'replace', description: 'Go by the new answer, and forget the earlier one.' },
  { label: 'both', description: 'Go by the new answer here, and remember both.' },
];

type Desk = Pick<Consulter, 'layout' | 'emit'>;

/**
 * Settles a person's answer and remembers it, or else returns the follow-up that they must see first. A follow-up
 * takes the question's place in its file, so that the task goes on waiting for the same id.
 */
export async function screenAnswer(
  context: Consulter,
  question: Question,
  answer: string,
  signal: AbortSignal,
): Promise<Question | undefined> {
  const { layout, catalog } = context;
  const { earlier = [], contradicts, taskId = question.asked_by } = question;
  const { question: asked, details, options } = question;
  const story = [...earlier, withoutUndefined<Exchange>({ question: asked, details, options, answer })];
  const first = { ...question, free_text: true, details: undefined, options: undefined, ...story[0] };
  const said = contradicts ? earlier : story;
  const text = replyIn(first, said);
  const end = (words: string): undefined => {
    const kept = story.length > 1 || words !== answer ? story : undefined;
    return void settle(context, { ...first, earlier: kept, answer: words, settled_by: 'person' });
  };
  if (earlier.length > 0 && /^cancel$/i.test(answer.trim()) && readAnswer(first, answer)?.choice) return end(answer);
  if (text === '') return end(answer);

  if (catalog.config.clarity && !contradicts && !SAYS_FINAL.test(answer)) {
    const reply = { taskId, question: first.question, text, followUps: earlier.length };
    const next = await followUpOn(context, reply, signal);
    if (hasMovedOn(context, question)) return undefined;
    const hint = `You were asked: ${first.question}\nYou said: ${text}\n\nSay "${FINAL}" to leave it at that.`;
    if (next !== undefined) return askAgain(context, { ...question, question: next, details: hint }, story);
  }
  if (!isDecision(question) || isApproval(first.question, text)) return end(inWords(first, text));

  const { notes } = readNotes(layout);
  const rivals = contradicts
    ? notes.filter(({ file }) => contradicts.includes(file))
    : contradicted(notes, first.question, text);
  if (!contradicts && rivals.length > 0) return askAgain(context, reconciling(first, text, rivals), story);
  const { choice, words: remark } = (contradicts && readAnswer(question, answer)) || {};
  const goBy = (words: string): undefined => end(inWords(first, remark ? `${words}\n${remark}` : words));
  if (choice === 'keep' && rivals.length > 0) return goBy(textOf(rivals));
  const replaces = choice === 'replace' && rivals.length > 0 ? rivals.map(({ name }) => name) : undefined;
  const decision = { title: first.question, question: first.question, text, kind: DECISION, confidence: 100 };
  saveNote(layout, { ...decision, task: taskId, replaces, usualTheme: 'decisions' });
  goBy(text);
  for (const twin of twinsOf(layout, first)) {
    const answered = fromMemory(layout, twin);
    if (answered) settle(context, answered);
  }
  return undefined;
}

/** Writes the last word on a question. No task waits on an agent's passing question, so that one is closed here. */
export function settle({ layout, emit }: Desk, question: Question): void {
  const { id, answer = '', asked_by: taskId, kind, settled_by: by } = question;
  const closed = kind === 'asked' ? `${new Date().toISOString()}: answered` : question.closed;
  amendQuestion(layout, id, { ...question, contradicts: undefined, not_before: undefined, closed });
  if (kind !== 'asked') return;
  emit({ type: 'question_answered', taskId, questionId: id, answer, by: by === 'person' ? by : 'coordinator' });
  if (taskId !== undefined)
    addToThread(layout, taskId, { kind: 'note', text: `An agent asked: ${question.question}\nThe answer: ${answer}` });
}

/** The first answer, and then each follow-up with its own. */
function replyIn(first: Question, [opening, ...followUps]: readonly Exchange[]): string {
  const plain = (answer: string): string => answer.trim().replace(SAYS_FINAL, '').trim();
  const more = followUps.flatMap(({ question, answer }) => (plain(answer) ? `${question} ${plain(answer)}` : []));
  return [plain(readAnswer(first, opening?.answer ?? '')?.words ?? ''), ...more].join('\n').trim();
}

function reconciling(first: Question, text: string, rivals: readonly Note[]): Question {
  return {
    ...first,
    question: 'That differs from what you decided earlier. Which holds?',
    details: [...rivals.map(earlierAnswer), `Now, to "${first.question}", you answered:\n${text}`].join('\n\n'),
    contradicts: rivals.map(({ file }) => file),
  };
}

function askAgain({ layout, emit }: Desk, next: Question, earlier: Exchange[]): Question {
  const choices = next.contradicts ? { options: RECONCILE, free_text: false } : { options: undefined, free_text: true };
  const fields = { ...next, ...choices, earlier, answer: '', not_before: undefined };
  amendQuestion(layout, next.id, fields);
  const question = withoutUndefined(fields);
  emit({ type: 'question_asked', taskId: next.taskId, question });
  return question;
}

/** While the model was scoring, the person wrote another answer, or the question was withdrawn. */
function hasMovedOn({ layout }: Desk, { id, answer }: Question): boolean {
  const now = readQuestions(layout).questions.find((question) => question.id === id);
  return !now || now.closed !== undefined || now.answer !== answer;
}
