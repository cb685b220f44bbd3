import { existsSync, readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import type { Problem } from '../../base/problem.ts';
import { fileStem, idKey } from '../../core/plan/ids.ts';
import { withProgress } from '../../core/plan/progress.ts';
import { decode, encode } from '../../formats/encoding.ts';
import type { Task } from '../../generated/formats.ts';
import { fileFailure, namesIn, writeDurably } from '../../platform/files.ts';
import type { Layout } from '../../store/layout.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { keyOfFile, readResult, resultIn } from '../../store/result-files.ts';
import { shownPath } from '../../store/run-folder.ts';

/** A warning for each name under `.state/` that Windows cannot check out. */
export function nameProblems(layout: Layout): Problem[] {
  return pathsWithColons(layout, layout.state).map((path) => ({
    severity: 'warning',
    file: shownPath(layout, path),
    message: 'has a ":" in its name, which Windows cannot check out.',
    remedy: obstacleToRenaming(layout, path) ?? '`taskbus check --fix` renames it with "#".',
  }));
}

/** Renames what can be, and returns what was done. Results follow the artifacts that they name. */
export async function renameForWindows(layout: Layout, planIsReadable: boolean): Promise<string[]> {
  const renamed: string[] = [];
  for (const path of pathsWithColons(layout, layout.state)) {
    const isArtifact = dirname(path) !== layout.results;
    if (obstacleToRenaming(layout, path) !== undefined || (isArtifact && !planIsReadable)) continue;
    try {
      renameSync(path, portable(path));
    } catch (error) {
      throw fileFailure(path, 'written', error);
    }
    renamed.push(shownPath(layout, path));
  }
  const followed = renamed.length > 0 && planIsReadable ? await followInResults(layout) : [];
  return [...renamed.map((path) => `Renamed ${path} to ${fileStem(basename(path))}.`), ...followed];
}

/** What is in a folder comes before the folder, so that each path still holds when its turn comes. */
function pathsWithColons(layout: Layout, folder: string): string[] {
  if (folder === layout.run || !existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return [...(entry.isDirectory() ? pathsWithColons(layout, path) : []), ...(entry.name.includes(':') ? [path] : [])];
  });
}

function obstacleToRenaming({ modes, flows, questions }: Layout, path: string): string | undefined {
  if ([modes, flows, questions].some((folder) => path.startsWith(folder + sep)))
    return 'It goes by its file name, so rename it by hand, with whatever refers to it.';
  return existsSync(portable(path)) ? `${basename(portable(path))} is there too. Keep one of the two.` : undefined;
}

function portable(path: string): string {
  return join(dirname(path), fileStem(basename(path)));
}

async function followInResults(layout: Layout): Promise<string[]> {
  const hasMoved = (path: string): boolean =>
    !existsSync(join(layout.root, path)) && existsSync(join(layout.root, fileStem(path)));
  const rewrites = namesIn(layout.results).flatMap((name) => {
    const [key, path] = [keyOfFile(name), join(layout.results, name)];
    const read = key === undefined ? undefined : readResult(path, name);
    const moved = read?.ok ? (read.value.output_references ?? []).filter(hasMoved) : [];
    const decoded = moved.length > 0 && read?.bytes ? decode(read.bytes, name, LIMITS.fileBytes) : undefined;
    if (!read || !decoded?.ok) return [];
    const text = moved.reduce((all, old) => all.replaceAll(old, () => fileStem(old)), decoded.value.text);
    const bytes = encode({ ...decoded.value, text });
    return [{ key, path, bytes, before: read.digest, after: resultIn(bytes, name).digest }];
  });
  if (rewrites.length === 0) return [];

  // First, so that a result which was taken in does not become news by its new wording.
  const withDigests = (task: Task): Task => {
    const { progress } = task;
    const own = rewrites.filter(({ key, before }) => key === idKey(task.taskId) && progress?.digests?.includes(before));
    if (!progress || own.length === 0) return task;
    const digests = [...(progress.digests ?? []), ...own.map(({ after }) => after)];
    return withProgress(task, { digests });
  };
  await editPlan(layout, ({ overview }) => ({
    overview: { ...overview, tasks: overview.tasks.map(withDigests) },
    value: undefined,
  }));
  for (const { path, bytes } of rewrites) writeDurably(path, bytes);
  return rewrites.map(({ path }) => `Put the new names in ${shownPath(layout, path)}.`);
}
