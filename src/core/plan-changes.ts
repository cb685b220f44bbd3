import type { Task } from '../generated/formats.ts';
import type { CoreEvent } from './events.ts';
import { buildGraph } from './graph.ts';
import { idKey } from './ids.ts';
import { considerResult, hasRecord } from './news.ts';
import { obey } from './orders.ts';
import { ask, titleOf } from './questions.ts';
import { taskAdded } from './run-event.ts';
import { adoptAttempt } from './starts.ts';
import { holdsOrder } from './statuses.ts';
import { callOff, report, type Turn, taskIn, update } from './turn.ts';

/** Picks up where the last coordinator left off, and catches up with what people did meanwhile. */
export function open(turn: Turn, { here, results }: Extract<CoreEvent, { type: 'opened' }>): void {
  const { graph, ignored } = turn.state;
  for (const task of graph.tasks.values()) {
    for (const attempt of task.progress?.running ?? []) if (here.has(attempt.id)) adoptAttempt(turn, task, attempt);
    if (task.progress?.stage === 'held' && !holdsOrder(task)) update(turn, task.taskId, { stage: 'landing' });
  }
  for (const { taskId, digest } of results) {
    const task = graph.tasks.get(taskId);
    if (task && holdsOrder(task) && !hasRecord(task)) ignored.set(taskId, digest);
  }
  catchUp(turn, [...graph.tasks.keys()]);
  for (const found of results) considerResult(turn, found);
}

export function changePlan(turn: Turn, plan: Extract<CoreEvent, { type: 'planChanged' }>): void {
  const { state } = turn;
  const before = state.graph.tasks;
  state.graph = buildGraph(plan.tasks);
  state.revision = plan.revision;
  state.archived = plan.archived;

  for (const task of before.values()) {
    if (state.graph.tasks.has(task.taskId)) continue;
    callOff(turn, task, 'its task was removed');
    if (!plan.archived.has(task.taskId)) {
      report(turn, {
        type: 'task_removed',
        taskId: task.taskId,
        reason: 'It was removed from the plan.',
        by: 'person',
      });
    }
  }
  const byHand = plan.tasks.filter((task) => !before.has(task.taskId) && task.progress === undefined);
  catchUp(
    turn,
    plan.tasks.filter((task) => task !== before.get(task.taskId)).map((task) => task.taskId),
  );
  // From now on a stale buffer in another editor cannot drop them.
  if (byHand.length > 0) state.revision++;
  for (const task of byHand) {
    update(turn, task.taskId, { added: state.revision });
    report(turn, taskAdded(task, 'person'));
  }
}

/** Whether the task is about to be paid for, with no record that it ever landed or that a person wants it again. */
export function mayHaveLanded({ status, progress }: Task): boolean {
  const isDue = status === 'Pending' || (status === 'In Progress' && progress?.stage === 'due');
  return isDue && progress?.commit === undefined && progress?.rewound !== false;
}

/** In a fresh clone, or with `.state/run/` gone, only the branch can show that git took the plan back. */
export function askAboutLandings(turn: Turn, commits: ReadonlyMap<string, string>): void {
  for (const task of [...turn.state.graph.tasks.values()].filter(mayHaveLanded)) {
    const commit = commits.get(idKey(task.taskId));
    if (commit === undefined) continue;
    update(turn, task.taskId, { commit });
    askAboutRewind(
      turn,
      taskIn(turn, task.taskId),
      'is open in the plan, but a commit on this branch says that it landed',
    );
  }
}

function catchUp(turn: Turn, taskIds: readonly string[]): void {
  for (const taskId of taskIds) {
    const task = taskIn(turn, taskId);
    if (holdsOrder(task)) obey(turn, task);
    else if (task.progress?.rewound)
      askAboutRewind(turn, task, 'was finished, but git has taken the plan back to before that');
    else dropForeignJobs(turn, task);
  }
  turn.reshaped = true;
}

/** A merge or a pull can bring in progress from elsewhere, in which this coordinator's attempt has no part. */
function dropForeignJobs(turn: Turn, { taskId, progress }: Task): void {
  for (const job of turn.state.jobs.values()) {
    if (job.taskId !== taskId || job.stopped) continue;
    const belongs =
      job.kind === 'checks'
        ? progress?.stage === 'checking'
        : progress?.landing === job.id || progress?.running?.some(({ id }) => id === job.id);
    if (belongs) continue;
    job.stopped = true;
    turn.effects.push({ type: 'stopJob', id: job.id });
  }
}

function askAboutRewind(turn: Turn, task: Task, finding: string): void {
  const commit = task.progress?.commit;
  update(turn, task.taskId, { rewound: undefined });
  ask(turn, task.taskId, {
    kind: 'rewound',
    question: `"${titleOf(task)}" ${finding}. Pay to do it again?`,
    options: [
      { label: 'keep', description: 'The work is still there: mark the task Done.' },
      { label: 'rerun', description: 'The work is gone: do it again.' },
    ],
    details: commit && `It landed as ${commit}.`,
  });
}
