import type { Landing } from '../../../core/report/verdicts.ts';
import { findHooks } from '../../../git/branch/hooks.ts';
import { differences } from '../../../git/changes.ts';
import type { Tip } from '../../../git/head.ts';
import { editedPaths } from '../../../git/status.ts';
import { branchCommit, type Patch, replay } from '../../../git/trees.ts';
import { type MovedBar, STOPPED } from '../../workspaces.ts';
import type { Context } from '../context.ts';
import { type Candidate, conflictIn, refusedLanding } from './candidate.ts';
import { inTheWay } from './in-the-way.ts';
import { mustProve, vet } from './vet.ts';

/** A chain of commits that are not on a branch yet. */
export interface Stack {
  /** `commit` and `patch` are absent for a change that has only ignored artifacts. */
  layers: { candidate: Candidate; commit?: string; patch?: Patch }[];
  top: Tip;
  /** These conflict with a layer that may still be refused, so they wait for its outcome. */
  deferred: Candidate[];
}

export type ReportLanding = (candidate: Candidate, landing: Landing | MovedBar) => void;

/** Commits the candidates on top of each other, and reports those that cannot be committed. */
export async function buildStack(
  context: Context,
  candidates: readonly Candidate[],
  tip: Tip,
  report: ReportLanding,
): Promise<Stack> {
  const { repository } = context;
  const [edited, hooks] = await Promise.all([editedPaths(repository), findHooks(repository)]);
  const stack: Stack = { layers: [], top: tip, deferred: [] };

  const place = async (candidate: Candidate): Promise<Landing | 'deferred' | undefined> => {
    const { request, kept } = candidate;
    const signal = AbortSignal.any([request.signal, context.disposed]);
    const isFirst = stack.top === tip;
    const { tree, conflicts } = await replay(repository, candidate.patch, stack.top, kept);
    if (conflicts.length > 0) return isFirst ? refusedLanding(kept, conflictIn(repository, conflicts)) : 'deferred';
    if (tree === stack.top.tree) {
      if (Object.keys(kept.ignoredArtifacts).length === 0) return isFirst ? { kind: 'empty' } : 'deferred';
      stack.layers.push({ candidate });
      return undefined;
    }
    if (!request.needsApproval) {
      const change = await differences(repository, stack.top.commit, tree);
      const obstacle = await inTheWay(repository, candidate, tip, change, edited);
      if ('kind' in obstacle) return obstacle;
    }
    if (!candidate.vetted && (hooks || mustProve(context, candidate))) {
      // Run the hooks and the proof on this change alone, so that it is not blamed for another task's failure.
      const alone = isFirst ? { tree, conflicts } : await replay(repository, candidate.patch, tip, kept);
      if (alone.conflicts.length > 0) return 'deferred';
      const before = candidate.patch;
      const refusal = await vet(
        context,
        candidate,
        { tip, tree: alone.tree, signal, task: request.task, works: [kept] },
        hooks,
      );
      if (signal.aborted || refusal) return signal.aborted ? STOPPED : refusal;
      candidate.vetted = true;
      if (candidate.patch !== before && candidate.patch.tree !== alone.tree) return place(candidate);
    }
    const patch = { base: stack.top.commit, tree };
    const commit = await branchCommit(repository, patch, candidate.message);
    stack.layers.push({ candidate, commit, patch });
    stack.top = { commit, tree };
    return undefined;
  };

  for (const candidate of candidates) {
    const outcome = await place(candidate).catch((error) => {
      if (candidate.request.signal.aborted) return STOPPED;
      throw error;
    });
    if (outcome === 'deferred') stack.deferred.push(candidate);
    else if (outcome) report(candidate, outcome);
  }
  return stack;
}
