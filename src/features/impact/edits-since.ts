import { join } from 'node:path';
import { readAttempt } from '../../attempts/record.ts';
import { type Definition, definitionDigest, definitionOf } from '../../core/plan/definition.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { looseText } from '../../formats/encoding.ts';
import { parseOverview } from '../../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import type { Task } from '../../generated/formats.ts';
import { versionsOf } from '../../git/history/plan-history.ts';
import { readIfPresent } from '../../platform/files.ts';
import { keptTexts } from '../../store/definition-texts.ts';
import { fingerprint } from '../../store/file-changes.ts';
import type { Layout } from '../../store/layout.ts';
import { PlanMemory } from '../../store/plan-memory.ts';
import { isUnderWay } from './rework.ts';

/** `before` is absent if no copy of it is left. */
export type Edit =
  | { kind: 'task'; task: Task; from: string; before?: Definition }
  | { kind: 'spec'; path: string; users: Task[]; from: string; before?: string; after?: string };

/** The definitions and specs that have changed since finished or running work was based on them. */
export async function editsSince(layout: Layout, tasks: readonly Task[]): Promise<Edit[]> {
  const worked = tasks.filter((task) => isDone(task) || isUnderWay(task));
  let kept: Map<string, string> | undefined;
  const keptText = (digest: string): string | undefined => {
    kept ??= keptTexts(layout);
    return kept.get(digest);
  };
  return [...(await taskEdits(layout, worked, keptText)), ...(await specEdits(layout, worked, keptText))];
}

/** The specs that the task's attempts were pointed to, with the fingerprint that each then had. */
export function specsOf(layout: Layout, { progress }: Task): Record<string, string> {
  const running = (progress?.running ?? []).map(({ id }) => readAttempt(layout, id)?.specs);
  return Object.assign({}, progress?.specs, ...running);
}

async function taskEdits(
  layout: Layout,
  tasks: readonly Task[],
  keptText: (digest: string) => string | undefined,
): Promise<Edit[]> {
  const edits: Edit[] = [];
  const recorded = tasks.some(({ progress }) => progress?.basis === undefined) ? await lastRecorded(layout) : undefined;
  for (const task of tasks) {
    // A task with no attempt has no digest, so it is compared with its last recorded definition.
    const earlier = task.progress?.basis === undefined ? recorded?.get(task.taskId) : undefined;
    const from =
      task.progress?.basis ??
      (earlier && (isDone(earlier) || isUnderWay(earlier)) ? definitionDigest(earlier) : undefined);
    if (from === undefined || from === definitionDigest(task)) continue;
    const text = keptText(from);
    const before = earlier
      ? definitionOf(earlier)
      : text === undefined
        ? await committedDefinition(layout, task.taskId, from)
        : JSON.parse(text);
    edits.push({ kind: 'task', task, from, before });
  }
  return edits;
}

async function specEdits(
  layout: Layout,
  tasks: readonly Task[],
  keptText: (digest: string) => string | undefined,
): Promise<Edit[]> {
  const uses = new Map<string, { task: Task; digest: string }[]>();
  for (const task of tasks) {
    for (const [path, digest] of Object.entries(specsOf(layout, task))) {
      if (!uses.has(path)) uses.set(path, []);
      uses.get(path)?.push({ task, digest });
    }
  }
  const edits: Edit[] = [];
  for (const [path, all] of uses) {
    const bytes = readIfPresent(join(layout.root, path));
    const after = bytes && looseText(bytes);
    const now = fingerprint(after);
    const stale = all.filter(({ digest }) => digest !== now);
    const from = stale.at(-1)?.digest;
    if (from === undefined) continue;
    const before = keptText(from) ?? (await committedSpec(layout, path, from));
    edits.push({ kind: 'spec', path, users: stale.map(({ task }) => task), from, before, after });
  }
  return edits;
}

/** The plan in the last commit, or outside git as taskbus last wrote it. */
async function lastRecorded(layout: Layout): Promise<Map<string, Task>> {
  const bytes = (await versionsOf(layout.root, OVERVIEW_FILE).next()).value ?? new PlanMemory(layout).read().lastSeen;
  return new Map((bytes ? tasksIn(bytes) : []).map((task) => [task.taskId, task]));
}

async function committedDefinition(layout: Layout, taskId: string, digest: string): Promise<Definition | undefined> {
  for await (const bytes of versionsOf(layout.root, OVERVIEW_FILE)) {
    const task = tasksIn(bytes).find((candidate) => candidate.taskId === taskId);
    if (task && definitionDigest(task) === digest) return definitionOf(task);
  }
  return undefined;
}

async function committedSpec(layout: Layout, path: string, digest: string): Promise<string | undefined> {
  for await (const bytes of versionsOf(layout.root, path)) {
    const text = looseText(bytes);
    if (fingerprint(text) === digest) return text;
  }
  return undefined;
}

function tasksIn(bytes: Buffer): Task[] {
  const parsed = parseOverview(bytes);
  return parsed.ok ? parsed.value.overview.tasks : [];
}
