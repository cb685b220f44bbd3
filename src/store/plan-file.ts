import { existsSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { type Problem, TaskbusError, valueOrThrow } from '../base/problem.ts';
import { plural } from '../base/text.ts';
import { graphProblems } from '../core/plan/graph-problems.ts';
import { followRenames } from '../core/plan/identity.ts';
import type { Naming } from '../core/plan/ids.ts';
import { isUnderWay, type Known, reconcile } from '../core/plan/reconcile.ts';
import type { Spend } from '../core/report/run-event.ts';
import { type OverviewDocument, parseOverview, spliceOverview } from '../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';
import { withRenamedLinks } from '../formats/overview/links.ts';
import type { Overview, Task } from '../generated/formats.ts';
import { namesIn, readIfPresent, stampOf } from '../platform/files.ts';
import { archiveIndex, readArchive } from './archive-files.ts';
import type { Layout } from './layout.ts';
import { CheckedCopy, type LogEntry, PlanMemory } from './plan-memory.ts';
import { restorePrivateCopy } from './private-copy.ts';
import { findRewind } from './rewind.ts';
import { shownPath } from './run-folder.ts';
import { namingOf } from './task-ids.ts';

/** The current plan, which may be ahead of the file. */
export interface PlanView {
  /** The file as it was saved, and its stamp at that time. */
  document: OverviewDocument;
  stamp: string;
  overview: Overview;
  archived: ReadonlySet<string>;
  archivedSpend: Spend;
  naming(): Naming;
  /** The tasks with a record that someone has deleted since taskbus last saw the file. */
  removed: Task[];
  /** The tasks for which the saved file was out of date, in their newest known state. */
  behind: Task[];
  rewound: boolean;
  warnings: Problem[];
}

export interface SavedFile {
  bytes: Buffer;
  stamp: string;
  /** Set if it may have a copy of these very bytes. */
  memory?: PlanMemory | CheckedCopy;
}

type KnownState = (document: OverviewDocument, archived: ReadonlySet<string>) => Omit<Known, 'archived'>;

/** Takes no lock, and writes nothing but a cache. Throws a TaskbusError if the overview is unusable. */
export function readPlan(layout: Layout, memory = new PlanMemory(layout)): PlanView {
  const { log, lastSeen } = memory.read();
  const saved = readSaved(layout);
  const isOurs = lastSeen?.equals(saved.bytes);
  const checked = isOurs ? undefined : new CheckedCopy(layout, saved.bytes);
  const known: KnownState = (document, archived) => {
    const parsed =
      lastSeen && !isOurs ? parseOverview(lastSeen, { skipGraph: true, isPlain: memory.isPlain(archived) }) : undefined;
    return replay(parsed?.ok ? parsed.value.overview : document.overview, log);
  };
  const mayBeBehind = log.length > 0 || isOurs === false;
  const view = viewOf(layout, { ...saved, memory: checked ?? memory }, mayBeBehind ? known : undefined);
  checked?.keep(view.document);
  return view;
}

export function readSaved(layout: Layout): SavedFile {
  if (stampOf(layout.overview) === '') restorePrivateCopy(layout.root);
  const stamp = stampOf(layout.overview);
  const bytes = readIfPresent(layout.overview, LIMITS.overviewBytes);
  if (bytes) return { bytes, stamp };
  const results = existsSync(layout.results) ? namesIn(layout.results).filter((name) => name.endsWith('.json')) : [];
  const kept =
    results.length > 0 ? ` .state/tasks/ holds ${plural(results.length, 'result')} with no task, which are kept.` : '';
  const { copy } = new PlanMemory(layout);
  const source = existsSync(copy) ? `git or from ${shownPath(layout, copy)}` : 'git';
  const remedy = `Restore it from ${source}, or run \`taskbus init\` to start an empty plan.`;
  throw new TaskbusError([{ severity: 'error', file: OVERVIEW_FILE, message: `is missing.${kept}`, remedy }]);
}

/** Parses the saved file, and merges it with any newer state that `known` gives. */
export function viewOf(layout: Layout, { bytes, stamp, memory }: SavedFile, known?: KnownState): PlanView {
  const { archived, archivedSpend } = archiveIndex(layout);
  const read = (from: Buffer, isPlain = false) =>
    parseOverview(from, { archived, skipGraph: known !== undefined, isPlain });
  const parsed = read(bytes, memory?.isPlain(archived));
  const document = valueOrThrow(parsed);
  const view = {
    document,
    stamp,
    archived,
    archivedSpend,
    naming: () => namingOf(layout),
    warnings: parsed.ok ? parsed.warnings : [],
  };
  if (!known) return { ...view, overview: document.overview, behind: [], removed: [], rewound: false };

  const renames = followRenames(document.overview, { ...known(document, archived), archived });
  const { known: newest, removed } = renames;
  let { saved } = renames;
  const linked = withRenamedLinks(saved.tasks, archived);
  if (linked) {
    // The reader could not resolve those links, so it reads the plan again with the new ids.
    const again = read(spliceOverview(document, { ...saved, tasks: linked }).bytes);
    if (again.ok) [saved, view.warnings] = [again.value.overview, again.warnings];
  }
  const asStale = reconcile(saved, newest);
  const kept = new Set(asStale.overview.tasks.map(({ taskId }) => taskId));
  const dropped = [...newest.tasks.values()].filter((task) => !kept.has(task.taskId) && isUnderWay(task));
  const rewind = findRewind(layout, [...asStale.behind, ...dropped], document.overview.revision ?? 0);
  const { overview, behind } = rewind ? reconcile(saved, newest, rewind) : asStale;
  // Check the graph after the merge, because the saved file may depend on a task that had to be restored.
  const problems = graphProblems(overview.tasks, archived);
  if (problems.length > 0) throw new TaskbusError(problems.map((problem) => document.locate(problem)));
  return {
    ...view,
    overview,
    behind,
    removed: rewind ? [] : removed.filter(({ taskId }) => !kept.has(taskId)),
    rewound: rewind !== undefined,
  };
}

function replay(lastSeen: Overview, log: readonly LogEntry[]): Omit<Known, 'archived'> {
  const tasks = new Map(lastSeen.tasks.map((task) => [task.taskId, task]));
  const unwritten = new Set<string>();
  let revision = lastSeen.revision ?? 0;
  for (const entry of log) {
    revision = Math.max(revision, entry.revision);
    for (const task of entry.tasks) {
      tasks.set(task.taskId, task);
      unwritten.add(task.taskId);
    }
  }
  return { tasks, revision, unwritten };
}

/** The archived tasks, and then those of the plan. */
export function everyTask(layout: Layout, planned = readPlan(layout).overview.tasks): Task[] {
  const tasks = [...readArchive(layout), ...planned];
  // A crash while archiving leaves a task in both places.
  return [...new Map(tasks.map((task) => [task.taskId, task])).values()];
}

/** Whether the error says that the overview is broken, as it is for a moment while an editor saves it. */
export function isAboutOverview(error: unknown): boolean {
  return error instanceof TaskbusError && error.problems.some(({ file }) => file === OVERVIEW_FILE);
}
