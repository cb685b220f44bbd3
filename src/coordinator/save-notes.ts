import { rmSync } from 'node:fs';
import type { Consulter } from '../attempts/context.ts';
import { readAttempt } from '../attempts/record.ts';
import { LIMITS } from '../base/limits.ts';
import { TaskbusError } from '../base/problem.ts';
import type { Effect } from '../core/engine/events.ts';
import { confidenceOf } from '../core/report/result.ts';
import { citesPlan } from '../knowledge/repository-digest.ts';
import { type Draft, kindFromAgent, saveNote } from '../knowledge/save.ts';
import { appendLines, readLines } from '../platform/json-lines.ts';
import { heldNotesPath } from '../store/threads.ts';

const MOST_NOTES = 20;

export type Lesson = Extract<Effect, { type: 'learn' }>;
type Reported = Extract<Lesson, { result: object }>;

/** Saves what a result has taught before it returns, so that the very next brief has it. Merging follows. */
export async function takeLesson(context: Consulter, lesson: Lesson, signal: AbortSignal): Promise<void> {
  const { taskId } = lesson.task;
  const warn = (text: string): void => context.emit({ type: 'notice', taskId, text });
  const withinLimits = (all: Draft[]): Draft[] => {
    const offered = all.filter(({ text }) => text.trim() !== '');
    const drafts = offered.filter(({ text }) => Buffer.byteLength(text) <= LIMITS.noteBytes).slice(0, MOST_NOTES);
    if (drafts.length < offered.length)
      warn(`Not all of its notes are saved: the limits are ${MOST_NOTES} notes, of ${LIMITS.noteBytes} bytes each.`);
    return drafts;
  };
  const held = heldNotesPath(context.layout, taskId);
  try {
    if (lesson.result && lesson.holdsNotes) appendLines(held, withinLimits(notesIn(lesson)));
    const due = lesson.result
      ? [...answerIn(context, lesson), ...(lesson.holdsNotes ? [] : notesIn(lesson))]
      : readLines<Draft>(held).slice(-MOST_NOTES);
    const saved = withinLimits(due).map((draft) => saveNote(context.layout, draft));
    if (!lesson.result) rmSync(held, { force: true });
    for (const note of saved)
      await (await import('../attempts/consultations/merge-notes.ts')).mergeNote(context, note, signal);
  } catch (error) {
    if (!(error instanceof TaskbusError)) throw error;
    warn(`A note was not saved. ${error.message}`);
  }
}

function answerIn({ layout }: Consulter, { task, result, keep, attemptId = '' }: Reported): Draft[] {
  const { summary: text = '' } = result;
  const confidence = confidenceOf(result.confidence);
  const question = (task.description ?? task.delegation_details?.description)?.trim();
  if (!keep || !question || (confidence ?? 0) < (keep.min_confidence ?? 0)) return [];
  const { repository } = readAttempt(layout, attemptId) ?? {};
  const answer = { question, repository: citesPlan([text]) ? undefined : repository };
  const draft = { title: question, text, confidence, task: task.taskId, kind: keep.kind, usualTheme: keep.theme };
  return [Buffer.byteLength(question) > LIMITS.questionBytes ? draft : { ...draft, ...answer }];
}

function notesIn({ task, result }: Reported): Draft[] {
  return (result.knowledge ?? []).map(({ title, text, theme, kind, confidence }) => ({
    title: title?.trim() || text,
    text,
    theme,
    kind: kindFromAgent(kind),
    task: task.taskId,
    confidence: confidenceOf(confidence ?? result.confidence),
  }));
}
