import { join } from 'node:path';
import { refusal } from '../base/problem.ts';
import { plural, someOf } from '../base/text.ts';
import { type OverviewDocument, spliceOverview } from '../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';
import type { Overview } from '../generated/formats.ts';
import { stampOf, writeDurably } from '../platform/files.ts';
import { refuseAgent } from './agent-guard.ts';
import type { Layout } from './layout.ts';
import { acquireLock } from './lock/lock.ts';
import { type PlanView, readPlan } from './plan-file.ts';
import { PlanMemory } from './plan-memory.ts';
import { backUp, ensureRunFolder } from './run-folder.ts';
import { rememberNumbers, retireIds } from './task-ids.ts';

const LOCK_WAIT_MS = 120_000;

export interface PlanEdit<T> {
  /** Absent if there is nothing to change, and then nothing is written. */
  overview?: Overview;
  /** The text to splice into, if it is not the one that was read. */
  document?: OverviewDocument;
  value: T;
}

/**
 * Locks, reads, splices and writes. `edit` runs again if an editor saves meanwhile. An agent is refused, unless the
 * edit is `forAnyone` because it orders nothing.
 */
export async function editPlan<T>(
  layout: Layout,
  edit: (view: PlanView) => PlanEdit<T>,
  { forAnyone = false } = {},
): Promise<{ value: T; notes: string[] }> {
  if (!forAnyone) refuseAgent(layout);
  // Read before locking, so that an unusable file does not leave a new run folder behind.
  if (stampOf(layout.run) === '') readPlan(layout);
  return withPlanLock(layout, () => {
    const memory = new PlanMemory(layout);
    for (;;) {
      const view = readPlan(layout, memory);
      const { overview, document = view.document, value } = edit(view);
      if (overview === undefined) return { value, notes: [] };
      const notes = backUpReplacedPlan(layout, memory, view);
      if (writePlan(layout, memory, view, spliceOverview(document, overview))) return { value, notes };
    }
  });
}

export async function withPlanLock<T>(layout: Layout, work: () => T | Promise<T>): Promise<T> {
  ensureRunFolder(layout);
  const lock = await acquireLock(join(layout.run, 'overview.lock'), { purpose: 'write', waitMs: LOCK_WAIT_MS });
  if (!lock.ok) {
    throw refusal(
      `${OVERVIEW_FILE} is locked by process ${lock.owner.pid}, which has not released it.`,
      'End or resume that process, and try again.',
    );
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** The caller holds the lock. False, with nothing written, if the file is no longer the one that was read. */
export function writePlan(
  layout: Layout,
  memory: PlanMemory,
  read: Pick<PlanView, 'document' | 'stamp'>,
  next: OverviewDocument,
): boolean {
  const isUnchanged = (): boolean => stampOf(layout.overview) === read.stamp;
  if (next !== read.document && !writeDurably(layout.overview, next.bytes, isUnchanged)) return false;
  memory.remember(next);
  if (next.overview.revision !== read.document.overview.revision) rememberNumbers(layout, next.overview.tasks);
  return true;
}

/**
 * Keeps what the next write would forget: the ids of deleted tasks, and after a stale save or a rewind a backup of the
 * version that it replaces. Returns messages for the user.
 */
export function backUpReplacedPlan(
  layout: Layout,
  memory: PlanMemory,
  { behind, removed, rewound, document, overview }: PlanView,
): string[] {
  retireIds(layout, removed);
  if (behind.length === 0) return [];
  const tasks = `${plural(behind.length, 'task')} (${someOf(behind.map((task) => task.taskId))})`;
  if (rewound) {
    const copy = backUp(layout, OVERVIEW_FILE, memory.read().lastSeen ?? document.bytes);
    const statuses = new Map(overview.tasks.map(({ taskId, status }) => [taskId, status]));
    const priorities = new Map(overview.tasks.map(({ taskId, priority }) => [taskId, priority]));
    const outcome = behind.every(
      ({ taskId, status, priority }) => statuses.get(taskId) === status && priorities.get(taskId) === priority,
    )
      ? 'No landed work has left the branch, so their state is put back.'
      : `The newer plan is backed up in ${copy}.`;
    return [`Git took ${OVERVIEW_FILE} back behind ${tasks}. ${outcome}`];
  }
  const copy = backUp(layout, OVERVIEW_FILE, document.bytes);
  return [
    `${OVERVIEW_FILE} was saved from an older copy. Its changes are kept, and the newer state of ${tasks} is put back. The save itself is in ${copy}.`,
  ];
}
