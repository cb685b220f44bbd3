import type { Task } from '../generated/formats.ts';
import { wantsTurn } from './agenda.ts';
import type { CoreEvent } from './events.ts';
import { compareUrgency } from './graph.ts';
import { standingOf } from './standing.ts';
import { startStep } from './starts.ts';
import type { State } from './state.ts';
import { isClosed } from './statuses.ts';
import { takerOf } from './takers.ts';
import { plural, toList } from './text.ts';
import type { Turn } from './turn.ts';

const FEWEST_WORDS = 4;

/** Starts an attempt for someone who works in the user's folder: at the task that they name, or at the most urgent. */
export function takeClaim(turn: Turn, { id, holder, taskId }: Extract<CoreEvent, { type: 'claimed' }>): void {
  const { state } = turn;
  const tasks = [...state.graph.tasks.values()];
  const named = taskId === undefined ? undefined : state.graph.tasks.get(taskId);
  const candidates = (taskId === undefined ? tasks : named ? [named] : []).filter((task) => isClaimable(state, task));
  for (const task of state.paused || state.stopping
    ? []
    : candidates.sort((a, b) => compareUrgency(state.graph, a, b))) {
    startStep(turn, task, { id, holder });
    if (state.jobs.has(id)) return;
  }
  // Entering its flow may have brought a task to a question.
  const now = [...state.graph.tasks.values()];
  const tried = now.find((task) => task.taskId === taskId);
  const blocked = now.find(({ status }) => status === 'Blocked');
  const open = tasks.filter((task) => !isClosed(task)).length;
  const nothing =
    open === 0
      ? 'The plan has no open task.'
      : `No task is ready, with ${plural(open, 'task')} open. ${blocked ? whyNot(state, blocked) : '`taskbus status` says why.'}`;
  const reason =
    state.paused || state.stopping
      ? 'The run that holds this project is paused or stopping.'
      : tried
        ? whyNot(state, tried)
        : nothing;
  turn.effects.push({ type: 'refuseClaim', id, reason });
}

/** What a stranger would miss, who is handed the task with nothing but its brief. */
export function thinness({ taskId, description, delegation_details: details, progress }: Task): string[] {
  // A request is the person's own words, and a planner's to flesh out.
  if (progress?.origin === 'request') return [];
  const words =
    `${description ?? ''} ${details?.description ?? ''}`.match(/\p{Script=Han}|[\p{L}\p{N}]+/gu)?.length ?? 0;
  const hasCriteria = toList(details?.acceptance_criteria).length + toList(details?.verify).length > 0;
  const lacks = [words < FEWEST_WORDS && 'no real description', !hasCriteria && 'no acceptance criteria'].filter(
    Boolean,
  );
  if (lacks.length === 0) return [];
  return [
    `${taskId} is thin to hand over: it has ${lacks.join(' and ')}. Add them in project_overview.json, or ask before you guess.`,
  ];
}

function isClaimable(state: State, task: Task): boolean {
  return wantsTurn(state, task) === 'step' && takerOf(state, task) !== 'free';
}

function whyNot(state: State, task: Task): string {
  const { taskId, status } = task;
  if (isClosed(task)) return `${taskId} is ${status}. \`taskbus retry ${taskId}\` reopens it.`;
  if (wantsTurn(state, task) === 'step')
    return `The next step of ${taskId} is not an agent's. \`taskbus run\` takes it.`;
  const { reason, remedy } = standingOf(state.graph, task);
  return `${taskId} cannot be claimed. ${state.unreadable.get(taskId) ?? reason}${remedy ? ` Try: ${remedy}` : ''}`;
}
