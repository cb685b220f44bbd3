import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { isClosed, isFailed } from '../../core/plan/statuses.ts';
import type { Action, OpenQuestion, Snapshot, TaskCard } from '../protocol.ts';

/** Below this width, in pixels, the board comes first and a graph is drawn downwards. */
export const NARROW = 700;

export const GROUPS = {
  waiting: 'Waiting',
  ready: 'Ready',
  running: 'Running',
  stuck: 'Needs you',
  finished: 'Finished',
};
export type Group = keyof typeof GROUPS;

export interface Project extends Snapshot {
  byId: ReadonlyMap<string, TaskCard>;
  groups: ReadonlyMap<Group, readonly TaskCard[]>;
  onPath: ReadonlySet<string>;
  /** Performs the action and shows its result. Returns false if it was refused. */
  act(action: Action): Promise<boolean>;
  tell(message: string): void;
  openForm(form: 'request' | 'add'): void;
}

export const ProjectContext = createContext<Project | undefined>(undefined);

export function useProject(): Project {
  const project = useContext(ProjectContext);
  if (!project) throw new Error('The project has not loaded.');
  return project;
}

/** A task needs the user if the command line would offer a remedy, unless someone else is working on it. */
export function groupOf(task: TaskCard): Group {
  if (isClosed(task)) return 'finished';
  if (isFailed(task) || task.asks || task.status === 'Blocked' || (task.remedy && task.status !== 'In Progress'))
    return 'stuck';
  if (task.status === 'Pending') return task.ready ? 'ready' : 'waiting';
  return task.delegated ? 'waiting' : 'running';
}

/** The stuck tasks, less those whose question is dismissed, and the questions that hold no task up. */
export function needsOf({ groups, questions, dismissed }: Project): number {
  const stuck = new Set<string | undefined>(groups.get('stuck')?.map(({ taskId }) => taskId));
  for (const { taskId } of dismissed) stuck.delete(taskId);
  return stuck.size + questions.filter(({ taskId }) => !stuck.has(taskId)).length;
}

/** A question that is due comes before one that is dismissed. */
export function questionFor({ questions, dismissed }: Project, taskId: string): OpenQuestion | undefined {
  return [...questions, ...dismissed].find((question) => question.taskId === taskId);
}

/** "Dismissed until 15:40", if it is. */
export function dismissalOf({ dismissed }: Project, question: OpenQuestion | undefined): string | undefined {
  if (!question?.not_before || !dismissed.includes(question)) return undefined;
  return `Dismissed until ${new Date(question.not_before).toLocaleTimeString(undefined, { timeStyle: 'short' })}`;
}

export function taskLink(taskId: string): string {
  return `#/task/${encodeURIComponent(taskId.toWellFormed())}`;
}

/** The attributes that tell of a control's key. */
export function shortcut(key: string): Record<string, string> {
  return { title: `Press ${key}`, 'aria-keyshortcuts': key };
}

/** The parts of the address after `#/`. */
export function useRoute(): [view: string, id?: string] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  const [, view, id] = hash.split('/');
  if (!view) return [innerWidth < NARROW ? 'board' : 'graph'];
  try {
    return [view, id && decodeURIComponent(id)];
  } catch {
    return [view, id];
  }
}

/** The time, once a second while `ticks`. */
export function useNow(ticks: boolean): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = ticks ? setInterval(() => setTick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticks]);
  return Date.now();
}
