import { type Triage, triage } from '../../attempts/consultations/triage.ts';
import type { RunContext } from '../../attempts/context.ts';
import { headline } from '../../base/text.ts';
import { findMode } from '../../core/catalog/catalog.ts';
import { appendTask } from '../../core/plan/commands.ts';
import { isClosed, isDone, isFailed } from '../../core/plan/statuses.ts';
import type { AnsweredQuestion } from '../../core/question/question.ts';
import { questionAnswered, taskAdded } from '../../core/report/run-event.ts';
import type { Delegation, Question, Task } from '../../generated/formats.ts';
import { readNotes } from '../../knowledge/notes.ts';
import { answersTo } from '../../knowledge/recall.ts';
import { repositoryDigest } from '../../knowledge/repository-digest.ts';
import { saveAnswers } from '../../questions/answer.ts';
import { askUser } from '../../questions/ask.ts';
import { readPlan } from '../../store/plan-file.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { closeQuestion } from '../../store/question-files.ts';
import { announcedType } from '../edit/add.ts';
import { requireRunners } from './preflight.ts';

export interface Submission {
  request: string;
  /** This comes from --mode and --flow, which skip triage. */
  chosen?: Delegation;
  signal: AbortSignal;
  /** No run is about to take the task, so its runner need not work here. */
  forLater?: boolean;
  ask?(question: Question): Promise<string | undefined>;
}

/** Finds the open task with the same request, so that repeating a command continues it. */
export function openRequest(tasks: readonly Task[], request: string): Task | undefined {
  return tasks.findLast(
    (task) => task.progress?.origin === 'request' && task.description === request && !isClosed(task) && !isFailed(task),
  );
}

/**
 * Turns a request into a task, or into a question if it is unclear. Undefined if the run was stopped meanwhile.
 * One that a note still answers gets that answer, and the finished task that gave it.
 */
export async function submit(
  context: RunContext,
  submission: Submission,
): Promise<{ task: Task; answer?: string } | { question: Question } | undefined> {
  const { layout, catalog, emit } = context;
  const { request, chosen, signal } = submission;
  const known = await answeredBefore(context, request, chosen);
  if (known) return known;
  const triaged = chosen
    ? byChoice(context, request, chosen)
    : await triage(context, request, readPlan(layout).overview.goal, signal);
  if (signal.aborted) return void triaged.forget();
  if ('question' in triaged) {
    const question = askUser(context, { kind: 'request', question: triaged.question, free_text: true, request });
    triaged.forget();
    const answer = await submission.ask?.(question);
    if (answer === undefined) return { question };
    await saveAnswers(layout, [question], answer);
    return resubmit(context, { ...question, answer }, submission);
  }

  const { mode, flow, type = mode ?? flow ?? 'task' } = triaged.route;
  const details = { suggested_mode: mode, flow };
  if (!submission.forLater) requireRunners(catalog, [details]);
  const { value: task, notes } = await editPlan(layout, (view) =>
    appendTask(view, {
      // Not every small change is a fix, and release tools read the commit's type.
      type: (type === 'fix' && announcedType(request)) || type,
      title: triaged.title ?? headline(request),
      description: request,
      details,
      origin: 'request',
    }),
  );
  triaged.forget();
  for (const note of notes) context.notice(note);
  emit(taskAdded(task, 'person'));
  return { task };
}

/** Submits an unclear request again, with what the user said that they meant. */
export async function resubmit(
  context: RunContext,
  question: AnsweredQuestion,
  submission: Omit<Submission, 'request'>,
): ReturnType<typeof submit> {
  // With no earlier request, the answer is the request: that is how one is left for a run that is under way.
  const answer = question.answer.trim();
  const request =
    question.request === undefined ? answer : `${question.request}\n\nAsked: ${question.question}\nAnswered: ${answer}`;
  context.emit(questionAnswered(question));
  const existing = openRequest(readPlan(context.layout).overview.tasks, request);
  const submitted = existing ? { task: existing } : await submit(context, { ...submission, request });
  if (submitted) closeQuestion(context.layout, question.id, 'answered');
  return submitted;
}

function byChoice({ catalog, emit }: RunContext, request: string, { suggested_mode: named, flow }: Delegation): Triage {
  const mode = named === undefined ? undefined : findMode(catalog, named)?.slug;
  const route = { mode, flow: typeof flow === 'string' ? flow : undefined };
  const usual = Object.values(catalog.config.routes).find((other) =>
    mode ? other.mode === mode : other.flow === route.flow,
  );
  emit({ type: 'triaged', request, route: [route.mode, route.flow].filter(Boolean).join(', '), decided_by: 'person' });
  return { route: { ...route, type: usual?.type ?? 'task' }, forget: () => {} };
}

/** The task that answered this request before, if that was all that it asked for and no file has changed since. */
async function answeredBefore(
  { layout, catalog, notice }: RunContext,
  request: string,
  chosen: Delegation | undefined,
): Promise<{ task: Task; answer: string } | undefined> {
  const answers = answersTo(readNotes(layout).notes, request);
  if (answers.length === 0) return undefined;
  const { tasks } = readPlan(layout).overview;
  const mode = chosen?.suggested_mode && findMode(catalog, chosen.suggested_mode)?.slug;
  const onlyAsked = (task: Task): boolean => {
    if (!isDone(task) || task.progress?.origin !== 'request' || task.progress.wrote) return false;
    const { suggested_mode: was, flow } = task.delegation_details ?? {};
    const isSameWay = !chosen || (was === mode && flow === chosen.flow);
    return isSameWay && !tasks.some(({ parentTaskId }) => parentTaskId === task.taskId);
  };
  const repository = await repositoryDigest(layout.root);
  for (const note of answers) {
    const task = tasks.find(({ taskId }) => taskId === note.task);
    if (note.repository !== repository || !task || !onlyAsked(task)) continue;
    notice(
      `${task.taskId} answered this on ${note.date}, and no file has changed. To ask afresh, delete ${note.file}.`,
    );
    return { task, answer: note.text };
  }
  return undefined;
}
