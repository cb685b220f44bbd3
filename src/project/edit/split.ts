import { consult, forgetConsultation } from '../../attempts/consultations/consult.ts';
import { consulting } from '../../attempts/consultations/from-command.ts';
import type { Consulter } from '../../attempts/context.ts';
import { digestOf } from '../../base/digest.ts';
import { LIMITS } from '../../base/limits.ts';
import { refusal, valueOrThrow } from '../../base/problem.ts';
import { withoutUndefined } from '../../base/text.ts';
import { choicesText, contextText, taskText } from '../../brief/task-text.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import type { Catalog } from '../../core/catalog/catalog.ts';
import { appendTasks, withManualStatus } from '../../core/plan/commands.ts';
import { findTask } from '../../core/plan/find-task.ts';
import { ancestorsOf, buildGraph, childrenOf } from '../../core/plan/graph.ts';
import { progressOf } from '../../core/plan/progress.ts';
import { isClosed, isFailed } from '../../core/plan/statuses.ts';
import { detailsOf, leafErrors, planSubtasks, type SubtaskPlan } from '../../core/plan/subtasks.ts';
import { isUntrusted } from '../../core/plan/trust.ts';
import { taskAdded } from '../../core/report/run-event.ts';
import type { PlannedSubtask, Task } from '../../generated/formats.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { type PlanView, readPlan } from '../../store/plan-file.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { resultDigests } from '../../store/result-files.ts';
import { requireRunners } from '../run/preflight.ts';

const PLANNER = 'strategic-planner';
const MOST_TRIES = 3;

export interface SplitOptions {
  /** The longest estimate of a part. */
  minutes?: number;
  /** How to cut it, in the person's words. */
  advice?: string;
  dryRun?: boolean;
  signal?: AbortSignal;
}

export interface Split {
  taskId: string;
  subtasks: Task[];
  dry_run: boolean;
  notes: string[];
}

/** Has the planner cut an open task into parts, which become its subtasks. It starts none of them. */
export async function split(layout: Layout, id: string, options: SplitOptions = {}): Promise<Split> {
  const { minutes = LIMITS.leafMinutes, dryRun = false } = options;
  if (!(minutes >= 1)) throw refusal('--minutes takes a number, from 1.');
  const catalog = valueOrThrow(loadCatalog(layout));
  const view = readPlan(layout);
  const task = splittable(view, id);
  const { taskId } = task;
  requireRunners(catalog, [{ suggested_mode: PLANNER }]);
  const planned = await consulting({ layout, catalog, taskId }, (consulter) =>
    askForParts(consulter, view, task, { ...options, minutes }),
  );
  const placed = (now: PlanView): Task[] => {
    const plan = partsOf(now, catalog, splittable(now, taskId), planned);
    if (!plan.ok) throw refusal(plan.errors.join(' '), 'The plan has changed meanwhile. Try again.');
    return plan.children;
  };
  if (dryRun) return { taskId, subtasks: placed(view), dry_run: true, notes: [] };

  const oldResultOf = resultDigests(layout);
  const { value: subtasks, notes } = await editPlan(layout, (now) => {
    const tasks = now.overview.tasks.map((one) => (one.taskId === taskId ? asParent(one, oldResultOf(taskId)) : one));
    return appendTasks({ ...now, overview: { ...now.overview, tasks } }, placed(now), () => ({ origin: 'subtask' }));
  });
  journalCommand(
    layout,
    subtasks.map((subtask) => taskAdded(subtask, 'person')),
  );
  return { taskId, subtasks, dry_run: false, notes };
}

function splittable({ overview, archived }: PlanView, id: string): Task {
  const task = findTask(overview.tasks, id, archived);
  const { taskId, status, progress } = task;
  const graph = buildGraph(overview.tasks);
  if (childrenOf(graph, taskId).some((child) => child.status !== 'Cancelled'))
    throw refusal(`${taskId} has subtasks already.`, 'Split one of those.');
  if (isClosed(task)) throw refusal(`${taskId} is ${status}.`, `\`taskbus retry ${taskId}\` reopens it.`);
  if (progress?.untrusted === 'unapproved')
    throw refusal(`${taskId} was planned from text from outside the project.`, 'Approve it first: taskbus inbox');
  // Its parts would start with no approval.
  if (isUntrusted(graph, task))
    throw refusal(`${taskId} is text from outside the project.`, '`taskbus run` plans it, for you to approve.');
  const isUnstarted = status === 'Pending' && (progress?.stage === undefined || progress.status !== status);
  if (!isUnstarted && !isFailed(task) && status !== 'Blocked')
    throw refusal(`Work on ${taskId} has begun.`, `To set it aside first: taskbus set ${taskId} blocked`);
  if (ancestorsOf(graph, task).length >= LIMITS.subtaskDepth)
    throw refusal(
      `${taskId} is a subtask ${LIMITS.subtaskDepth} deep, which is the limit.`,
      'Add its parts beside it.',
    );
  return task;
}

async function askForParts(
  consulter: Consulter,
  view: PlanView,
  task: Task,
  { minutes, advice = '', signal = new AbortController().signal }: SplitOptions & { minutes: number },
): Promise<PlannedSubtask[]> {
  const { catalog } = consulter;
  const graph = buildGraph(view.overview.tasks);
  const asked = `Split this task into two or more parts that together do all of it and nothing else, and return them as \`planned_subtasks\`. Each needs one \`deliverable\`, measurable \`acceptance_criteria\`, and \`estimated_minutes\` of at most ${minutes}. The parts see only the task's description, so share out its criteria and its context among them. They wait for whatever it depends on.`;
  const matter = [
    { title: 'What you may choose from', text: choicesText(catalog, view.overview.tasks) },
    { title: `The task: ${task.taskId}`, text: taskText(task, ancestorsOf(graph, task)) },
    { title: 'Its context', text: contextText(task) },
    { title: 'Why it is not done', text: task.progress?.error ?? '' },
    { title: 'What to do', text: [asked, advice.trim() && `The person says: ${advice}`].join('\n\n') },
  ];
  let refused = '';
  for (let tries = 1; ; tries++) {
    const told = [...matter, { title: 'Your last plan was refused. Send all of it again', text: refused }];
    const id = `split-${digestOf([told, tries])}`;
    const seconds = catalog.config.timeouts.attempt_seconds;
    const said = await consult(consulter, {
      id,
      step: 'split',
      mode: PLANNER,
      seconds,
      matter: told,
      outcomes: [],
      signal,
    });
    forgetConsultation(consulter, id);
    if ('failure' in said) {
      signal.throwIfAborted();
      throw refusal(`The planner could not be asked: ${said.failure}.`, 'Nothing was changed.');
    }
    const { planned_subtasks: planned = [], summary, error_message: error } = said.result;
    const plan = partsOf(view, catalog, task, planned);
    const errors = [
      ...(planned.length < 2 ? [`It has fewer than two parts. ${error ?? summary ?? ''}`.trim()] : []),
      ...(plan.ok ? [] : plan.errors),
      ...leafErrors(planned, minutes),
    ];
    if (errors.length === 0) return planned;
    if (tries === MOST_TRIES)
      throw refusal(`The planner's third plan was refused too: ${errors.join(' ')}`, 'Nothing was changed.');
    refused = `${errors.map((one) => `- ${one}`).join('\n')}\n\nIt was:\n${JSON.stringify(planned)}`;
  }
}

/** The parts are held to whatever the task was held to. */
function partsOf(view: PlanView, catalog: Catalog, task: Task, planned: readonly PlannedSubtask[]): SubtaskPlan {
  const { suggested_mode, flow, runner, files } = task.delegation_details ?? {};
  const bounded = planned.map((part): PlannedSubtask => {
    const own = detailsOf(part, planned);
    const doesTheSame = (own.suggested_mode ?? suggested_mode) === suggested_mode;
    const usual = doesTheSame ? withoutUndefined({ suggested_mode, flow, runner }) : {};
    return { ...part, delegation_details: { ...usual, ...own, ...(files && { files }) } };
  });
  const surroundings = { graph: buildGraph(view.overview.tasks), archived: view.archived, settings: { catalog } };
  return planSubtasks(surroundings, task, bounded);
}

/** One that nobody has worked on becomes the sum of its parts. One that has work of its own finishes that after them. */
function asParent(task: Task, oldResult: string | undefined): Task {
  const details = task.delegation_details ?? {};
  const isFresh = progressOf(task).attempts === undefined;
  const kept = isFresh ? withoutUndefined({ ...details, suggested_mode: undefined, flow: undefined }) : details;
  const patch = { outcome: undefined };
  return withManualStatus({ ...task, delegation_details: kept }, 'Pending', patch, oldResult);
}
