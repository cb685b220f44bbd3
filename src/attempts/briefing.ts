import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { formatProblem, type Problem } from '../base/problem.ts';
import { toList } from '../base/text.ts';
import { briefSections } from '../brief/brief.ts';
import { fit } from '../brief/fit.ts';
import { houseRules } from '../brief/house-rules.ts';
import type { Reporting } from '../brief/reporting.ts';
import { NOTES_IN_A_BRIEF, notesText } from '../brief/task-text.ts';
import type { Access } from '../checks/access.ts';
import { type Mode, writesProject } from '../core/catalog/catalog.ts';
import type { AttemptSpec } from '../core/engine/events.ts';
import { specsNamedIn } from '../core/plan/definition.ts';
import type { Graph } from '../core/plan/graph.ts';
import { looseText } from '../formats/encoding.ts';
import type { Overview, Task } from '../generated/formats.ts';
import { taskDiff } from '../git/history/review.ts';
import { findNoteFiles } from '../knowledge/notes.ts';
import { repositoryDigest } from '../knowledge/repository-digest.ts';
import { readIfPresent } from '../platform/files.ts';
import { runnerNamed } from '../runners/runners.ts';
import { attemptFiles, writeScratch } from '../store/attempt-files.ts';
import { definitionText, type KeptText, keepTexts } from '../store/definition-texts.ts';
import { fingerprint } from '../store/file-changes.ts';
import type { Layout } from '../store/layout.ts';
import { readThread } from '../store/threads.ts';
import { commitGuide } from './commit-guide.ts';
import type { RunContext } from './context.ts';
import type { Briefed } from './continuation.ts';
import { latestResult, revisedWork } from './earlier-work.ts';

export interface BriefInput {
  task: Task;
  graph: Graph;
  project: Overview;
}

/** Where an attempt works, and what it may write there. */
export interface AttemptPaths {
  order: AttemptSpec;
  folder: string;
  inPlace: boolean;
  resultPath: string;
  access: Omit<Access, 'outputs'>;
  /** Where the result's summary is to be kept, relative to the project. */
  artifact?: string;
  /** A fingerprint of each spec that its brief names. */
  specs?: Record<string, string>;
  /** A digest of the project's files as it began, if its answer is to be kept. */
  repository?: string;
}

const namedBefore = new WeakMap<RunContext['notice'], Set<string>>();

/** Writes the brief of a mode's attempt, and records in `paths` the specs and files that the attempt depends on. */
export async function briefAttempt(
  context: RunContext,
  paths: AttemptPaths,
  { conflicts, ...input }: BriefInput & { conflicts: readonly string[] },
  reportsBy: Reporting['reportsBy'],
): Promise<Briefed> {
  const { catalog, layout, repository } = context;
  const { order, folder, inPlace, resultPath } = paths;
  const { work } = order;
  const mode = work.kind === 'mode' ? catalog.modes.get(work.mode) : undefined;
  if (work.kind !== 'mode' || !mode) throw new Error(`The step "${order.step}" has no mode to brief.`);
  const { task } = input;
  if (mode.keep) paths.repository = await repositoryDigest(layout.root);
  const mayHaveChange = repository && !task.progress?.in_place && order.number > 1;
  const thread = readThread(layout, task.taskId);
  const sections = briefSections({
    ...input,
    catalog,
    order,
    work: { ...work, edit: allowedEdits(paths) },
    mode,
    folder,
    inPlace,
    conflicts: writesProject(work.edit) ? conflicts : [],
    thread,
    diff: mayHaveChange ? await taskDiff(repository, task).catch(() => undefined) : undefined,
    revised: await revisedWork(context, input.graph, task),
    commitGuide:
      repository && writesProject(work.edit) && (!inPlace || reportsBy === 'claim')
        ? await commitGuide(repository, input.graph, task)
        : undefined,
    resultPath,
    houseRules: houseRules(folder, (problem) => nameOnce(context, problem)),
    notes: await notesFor(context, mode, task),
    resultOf: (taskId) => latestResult(context, taskId),
    reportsBy,
    cannotAsk: reportsBy !== 'claim' && runnerNamed(catalog.config, work.runner).cannotAsk?.(mode),
  });
  const brief = fit(sections, LIMITS.briefBytes);
  writeScratch(attemptFiles(layout, order.id).brief, brief);
  const written = thread.flatMap(({ outputs }) => outputs ?? []);
  paths.specs = keepDefinition(layout, task, brief, folder, written);
  return { sections, thread };
}

/** A project with no notes does not even load the search. */
async function notesFor(context: RunContext, mode: Mode, task: Task): Promise<string> {
  const { layout, catalog } = context;
  const folders = catalog.config.knowledge_folders;
  if (mode.knowledge?.length === 0) return '';
  const found = findNoteFiles(layout, folders);
  for (const problem of found.problems) nameOnce(context, problem);
  if (found.files.length === 0) return '';
  const [{ readNotes }, { searchNotes }] = await Promise.all([
    import('../knowledge/notes.ts'),
    import('../knowledge/search.ts'),
  ]);
  const { description, acceptance_criteria: criteria } = task.delegation_details ?? {};
  const query = [task.description, description, ...toList(criteria)].join('\n');
  const search = { limit: NOTES_IN_A_BRIEF, kinds: mode.knowledge };
  const { notes, problems } = readNotes(layout, folders);
  for (const problem of problems) nameOnce(context, problem);
  return notesText(searchNotes(notes, query, search));
}

/** Every brief reads the same files, and the user needs to hear of each only once in a run. */
function nameOnce({ notice }: RunContext, problem: Problem): void {
  const text = `${problem.severity === 'error' ? 'Left out of the brief: ' : ''}${formatProblem(problem)}`;
  const named = namedBefore.get(notice) ?? new Set();
  if (!named.has(text)) notice(text);
  namedBefore.set(notice, named.add(text));
}

/** The agent may not edit its step's artifact, which the coordinator writes from the result's summary. */
export function allowedEdits({ access, artifact }: AttemptPaths): string[] {
  return access.edit.slice(0, artifact ? -1 : undefined);
}

const keptBefore = new WeakMap<Layout, Set<string>>();

/** Saves the task's definition and the specs that its brief names, so that later edits can be found. Returns the specs' fingerprints. */
function keepDefinition(
  layout: Layout,
  task: Task,
  brief: string,
  folder: string,
  written: readonly string[],
): Record<string, string> | undefined {
  const texts: KeptText[] = [definitionText(task)];
  const specs: Record<string, string> = {};
  for (const path of specsNamedIn(brief)) {
    // A spec that the task wrote differs from the user's copy until it lands, and that is not an edit by the user.
    if (written.includes(path) || !existsSync(join(layout.root, path))) continue;
    const stats = path.includes('/../') ? undefined : statSync(join(folder, path), { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size <= LIMITS.fileBytes ? readIfPresent(join(folder, path)) : undefined;
    const text = bytes && looseText(bytes);
    const digest = fingerprint(text);
    // A picture cannot be compared, or put back from text.
    if (text === undefined || digest === undefined || /[\0\ufffd]/.test(text)) continue;
    specs[path] = digest;
    texts.push({ digest, text });
  }
  const kept = keptBefore.get(layout) ?? new Set();
  keptBefore.set(layout, kept);
  keepTexts(
    layout,
    texts.filter(({ digest }) => !kept.has(digest) && kept.add(digest)),
  );
  return texts.length > 1 ? specs : undefined;
}
