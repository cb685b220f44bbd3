import { LIMITS } from '../../base/limits.ts';
import { refusal } from '../../base/problem.ts';
import { appendTask } from '../../core/plan/commands.ts';
import { ancestorsOf, buildGraph } from '../../core/plan/graph.ts';
import { isClosed, isFailed } from '../../core/plan/statuses.ts';
import { taskAdded } from '../../core/report/run-event.ts';
import type { Task } from '../../generated/formats.ts';
import { isSameText } from '../../knowledge/terms.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { editPlan } from '../../store/plan-writes.ts';

const MOST_LONG_QUESTIONS = 5;

/** Adds a long question to the plan, never twice: as a subtask of the task that asks, if that is open. */
export async function addResearch(layout: Layout, question: string, mode: string, asker?: string): Promise<Task> {
  const { value } = await editPlan(layout, (view) => {
    const { tasks } = view.overview;
    const parent = tasks.find((task) => task.taskId === asker && !isClosed(task));
    const asked = tasks.filter((task) => task.progress?.origin === 'question' && task.parentTaskId === parent?.taskId);
    const twin = asked.find(
      (task) => !isClosed(task) && !isFailed(task) && isSameText(task.description ?? '', question),
    );
    if (twin) return { value: { task: twin, isNew: false } };
    if (parent) refuseIfBound(tasks, parent, asked.length);
    const { overview, value: task } = appendTask(view, {
      type: 'research',
      title: question,
      description: question,
      details: { suggested_mode: mode },
      priority: parent?.priority,
      parentTaskId: parent?.taskId,
      origin: 'question',
    });
    return { overview, value: { task, isNew: true } };
  });

  if (value.isNew) journalCommand(layout, [taskAdded(value.task, 'coordinator')]);
  return value.task;
}

function refuseIfBound(tasks: readonly Task[], parent: Task, asked: number): void {
  const instead = 'Ask it as a quick question, or find the answer yourself.';
  if (asked >= MOST_LONG_QUESTIONS)
    throw refusal(`${parent.taskId} has asked ${asked} long questions, which is the limit.`, instead);
  if (ancestorsOf(buildGraph(tasks), parent).length >= LIMITS.subtaskDepth)
    throw refusal(`Subtasks may be only ${LIMITS.subtaskDepth} deep.`, instead);
  if (parent.progress?.running?.some(({ branch }) => branch !== undefined))
    throw refusal('A branch of a parallel step cannot wait for a subtask.', instead);
}
