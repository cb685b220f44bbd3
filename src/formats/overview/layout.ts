import { fold } from '../schema/form.ts';
import { type Fields, isFields } from '../values.ts';

export type OverviewLayout = 'current' | 'keyed' | 'highLevelPlan';

/** Where a file keeps its tasks. */
export interface TaskHolder {
  layout: OverviewLayout;
  /** The top-level key, as the file spells it. */
  key: string;
  /** The key of an empty `tasks` beside a `highLevelPlan` that holds the real tasks. */
  emptyKey?: string;
}

/** Undefined for a file that is no plan. A `highLevelPlan` of phases, which have no ids, holds no tasks. */
export function findTaskHolder(root: Fields): TaskHolder | undefined {
  const keys = Object.keys(root);
  const key = 'tasks' in root ? 'tasks' : keys.find((name) => fold(name) === 'tasks');
  const tasks = key === undefined ? undefined : root[key];
  const olderKey = keys.find((name) => fold(name) === 'highlevelplan');
  const older = olderKey === undefined ? undefined : root[olderKey];
  if (olderKey !== undefined && Array.isArray(older) && Object.keys(tasks ?? {}).length === 0) {
    const holdsTasks = older.length === 0 ? key === undefined : older.some(hasId);
    if (holdsTasks) return { layout: 'highLevelPlan', key: olderKey, emptyKey: key };
  }
  if (key === undefined || typeof tasks !== 'object' || tasks === null) return undefined;
  return { layout: Array.isArray(tasks) ? 'current' : 'keyed', key };
}

function hasId(entry: unknown): boolean {
  return isFields(entry) && Object.keys(entry).some((key) => ['taskid', 'id'].includes(fold(key)));
}

export const OVERVIEW_FILE = 'project_overview.json';
