import type { Progress, Task } from '../generated/formats.ts';
import { confinedTo } from './catalog.ts';
import type { AttemptOrder } from './events.ts';
import { type Graph, parentOf } from './graph.ts';
import { outlineOf } from './outline.ts';
import { ask } from './questions.ts';
import type { Turn } from './turn.ts';

/** Whether the task carries a stranger's words. They reach a question that it asks, but not a subtask that a person approved. */
export function isUntrusted(graph: Graph, task: Task): boolean {
  if (task.progress?.untrusted !== undefined) return true;
  const asker = task.progress?.origin === 'question' ? parentOf(graph, task) : undefined;
  return asker !== undefined && isUntrusted(graph, asker);
}

/** What a new task starts with. The mark is its own, so that no change to its parent can stand in for an approval. */
export function markFor(graph: Graph, parentId?: string, dependencies: readonly string[] = []): Progress['untrusted'] {
  const holdsSuchWords = (id = ''): boolean => {
    const task = graph.tasks.get(id);
    return task !== undefined && isUntrusted(graph, task);
  };
  if (holdsSuchWords(parentId)) return 'unapproved';
  // Rework repeats the text of the task that it follows.
  return dependencies.some(holdsSuchWords) ? 'held' : undefined;
}

/** Holds a subtask that has come up for its turn although nobody has approved it. */
export function holdUnapproved(turn: Turn, task: Task): boolean {
  if (task.progress?.untrusted !== 'unapproved') return false;
  ask(turn, task.taskId, {
    kind: 'untrusted',
    question: 'This task was planned from text from outside the project, so read all of it. Carry it out?',
    options: [
      { label: 'approve', description: 'Carry it out.' },
      { label: 'reject', description: 'Cancel the task.' },
    ],
    details: outlineOf([task], task.parentTaskId ?? '', true).join('\n'),
  });
  return true;
}

/** Holds an attempt that could act on such words, and not only read them, until a person allows it. */
export function holdUntrusted(turn: Turn, task: Task, work: AttemptOrder['work'], holder?: string): boolean {
  if (task.progress?.untrusted === 'allowed' || !isUntrusted(turn.state.graph, task)) return false;
  // Nothing holds whoever claims a task to its mode's limits.
  const actor = holder ?? actorIn(turn, work);
  if (actor === undefined) return false;
  const { context = '' } = task.delegation_details ?? {};
  ask(turn, task.taskId, {
    kind: 'untrusted',
    question: `This task holds text from outside the project, and ${actor} could change files or run commands. Allow that?`,
    options: [
      { label: 'approve', description: 'You have read the text, and it does no harm.' },
      { label: 'reject', description: 'Cancel the task.' },
    ],
    details: [task.description, ...(typeof context === 'object' ? Object.values(context) : [context])].join('\n\n'),
  });
  return true;
}

function actorIn({ state }: Turn, work: AttemptOrder['work']): string | undefined {
  if (work.kind !== 'mode') return work.untrusted ? `\`${work.command}\`` : undefined;
  const mode = state.settings.catalog.modes.get(work.mode);
  return work.edit.length > 0 || (mode && confinedTo(mode, work.edit).shell) ? work.mode : undefined;
}
