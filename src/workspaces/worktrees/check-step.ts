import { blocksLanding, redChecks } from '../../checks/check-runner.ts';
import type { BatchFailure } from '../../checks/target.ts';
import type { CheckVerdict } from '../../core/report/verdicts.ts';
import { differences } from '../../git/changes.ts';
import { readHead } from '../../git/head.ts';
import { type KeptWork, keepWork, readWork } from '../../git/kept-work.ts';
import { inProject } from '../../git/paths.ts';
import { despiteOtherGit, requireObjects } from '../../git/pruning.ts';
import { editTree, type Patch, replay } from '../../git/trees.ts';
import { withoutIgnoredArtifacts } from '../../git/worktree/artifacts.ts';
import { mask } from '../../platform/api-keys.ts';
import type { CheckRequest } from '../workspaces.ts';
import { checksNotRun } from '../workspaces.ts';
import type { Context } from './context.ts';
import { judge } from './judging.ts';
import { conflictIn, markersIn } from './landing/candidate.ts';

/** The first red run of each task's checks beside its judge. The next run goes on from it. */
const undecided = new WeakMap<Context, Map<string, BatchFailure | undefined>>();

/** Runs checks on the task's work as it would land now. Edits by a `fix` command become part of that work. */
export function checkWork(context: Context, request: CheckRequest): Promise<CheckVerdict> {
  return despiteOtherGit(context.repository, () => check(context, request)).catch(checksNotRun);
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

async function check(context: Context, { task, which, since, signal, onSlow }: CheckRequest): Promise<CheckVerdict> {
  const { repository } = context;
  const [{ tip }, kept] = await Promise.all([context.branch.read(), readWork(repository, task.taskId)]);
  const { marked = [], secrets = [] } = kept ? await context.inspector.inspect(kept) : {};
  if (marked.length > 0) return { outcome: 'fail', ...markersIn(marked) };
  const patch = kept && { base: kept.base, tree: await withoutIgnoredArtifacts(repository, kept) };
  const merged = patch ? await replay(repository, patch, tip) : { tree: tip.tree, conflicts: [] };
  if (merged.conflicts.length > 0) return { outcome: 'fail', ...conflictIn(repository, merged.conflicts) };

  const isBesideAgent = onSlow !== undefined && (await isWorthOverlapping(context, tip.tree, merged.tree));
  if (isBesideAgent) onSlow();
  const failures = undecided.get(context) ?? new Map<string, BatchFailure | undefined>();
  undecided.set(context, failures);
  const failure = failures.get(task.taskId);
  failures.delete(task.taskId);
  const verdict = await judge(context, {
    tip,
    isBesideAgent,
    failure,
    since: since === undefined ? undefined : await readHead(repository, since),
    tree: merged.tree,
    task,
    works: kept ? [kept] : [],
    which,
    verify: which === 'all' ? [task] : [],
    signal: AbortSignal.any([signal, context.disposed]),
  });
  const { outcome, reason, details, symptom, tree } = verdict;
  const fixed = tree !== merged.tree;
  if (isBesideAgent && (outcome !== 'pass' || fixed)) {
    failures.set(task.taskId, verdict.failure);
    return { outcome: 'fail', reason: 'The checks are to be run again alone.', undecided: true };
  }
  if (blocksLanding(verdict)) await requireObjects(repository, tree, tip.tree);
  if (fixed) await keepAs(context, task.taskId, kept, { base: tip.commit, tree });
  const hidden = secrets.map(({ value }) => value);
  const red = redChecks(verdict);
  return {
    outcome,
    reason: mask(reason, hidden),
    commit: tip.commit,
    ...(fixed && { fixed }),
    ...(details && { details: mask(details, hidden) }),
    ...(symptom && { symptom: mask(symptom, hidden) }),
    ...(red.length > 0 && { red }),
  };
}

async function isWorthOverlapping(
  { repository, checks, remoteChecks }: Context,
  from: string,
  to: string,
): Promise<boolean> {
  const { runs } = checks;
  if (remoteChecks || runs.takeTurns() || runs.areRed() || !runs.areSlow()) return false;
  return runs.areSlow((await differences(repository, from, to)).map(({ path }) => inProject(repository, path)));
}
