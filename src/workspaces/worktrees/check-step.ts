import { blocksLanding, redChecks } from '../../checks/check-runner.ts';
import type { CheckVerdict } from '../../core/report/verdicts.ts';
import { differences } from '../../git/changes.ts';
import { readHead } from '../../git/head.ts';
import { type KeptWork, keepWork, readWork } from '../../git/kept-work.ts';
import { despiteOtherGit, requireObjects } from '../../git/pruning.ts';
import { editTree, type Patch, replay } from '../../git/trees.ts';
import { withoutIgnoredArtifacts } from '../../git/worktree/artifacts.ts';
import { mask } from '../../platform/api-keys.ts';
import type { CheckRequest } from '../workspaces.ts';
import { checksNotRun } from '../workspaces.ts';
import type { Context } from './context.ts';
import { judge } from './judging.ts';
import { conflictIn, markersIn } from './landing/candidate.ts';

/** Runs checks on the task's work as it would land now. Edits by a `fix` command become part of that work. */
export function checkWork(context: Context, request: CheckRequest): Promise<CheckVerdict> {
  const { runs } = context.checks;
  const overlaps = request.onSlow !== undefined && runs.areSlow() && !runs.takeTurns();
  if (overlaps) request.onSlow?.();
  return despiteOtherGit(context.repository, () => check(context, request, overlaps)).catch(checksNotRun);
}

/** Replaces the task's kept work with the patch, and carries its ignored artifacts over. */
export async function keepAs(
  { repository }: Context,
  taskId: string,
  kept: KeptWork | undefined,
  { base, tree }: Patch,
): Promise<KeptWork> {
  const ignoredArtifacts = kept?.ignoredArtifacts ?? {};
  const entries = kept ? await differences(repository, tree, kept.tree) : [];
  const artifacts = entries.filter(({ path }) => Object.hasOwn(ignoredArtifacts, path));
  const work = { base, tree: await editTree(repository, tree, artifacts), conflicts: [], ignoredArtifacts };
  return keepWork(repository, taskId, { ...work, taken: kept?.taken, takenFor: kept?.takenFor });
}

async function check(
  context: Context,
  { task, which, since, signal }: CheckRequest,
  overlaps: boolean,
): Promise<CheckVerdict> {
  const { repository } = context;
  const [{ tip }, kept] = await Promise.all([context.branch.read(), readWork(repository, task.taskId)]);
  const { marked = [], secrets = [] } = kept ? await context.inspector.inspect(kept) : {};
  if (marked.length > 0) return { outcome: 'fail', ...markersIn(marked) };
  const patch = kept && { base: kept.base, tree: await withoutIgnoredArtifacts(repository, kept) };
  const merged = patch ? await replay(repository, patch, tip) : { tree: tip.tree, conflicts: [] };
  if (merged.conflicts.length > 0) return { outcome: 'fail', ...conflictIn(repository, merged.conflicts) };

  const verdict = await judge(context, {
    tip,
    since: since === undefined ? undefined : await readHead(repository, since),
    tree: merged.tree,
    task,
    works: kept ? [kept] : [],
    which,
    verify: which === 'all' ? [task] : [],
    signal: AbortSignal.any([signal, context.disposed]),
  });
  const { outcome, reason, details, symptom, tree } = verdict;
  if (blocksLanding(verdict)) await requireObjects(repository, tree, tip.tree);
  // An agent that works beside the checks may have added to the kept work. The landing makes the fix again.
  if (tree !== merged.tree && !overlaps) await keepAs(context, task.taskId, kept, { base: tip.commit, tree });
  const hidden = secrets.map(({ value }) => value);
  const red = redChecks(verdict);
  return {
    outcome,
    reason: mask(reason, hidden),
    commit: tip.commit,
    ...(details && { details: mask(details, hidden) }),
    ...(symptom && { symptom: mask(symptom, hidden) }),
    ...(red.length > 0 && { red }),
  };
}
