import { blocksLanding } from '../../../checks/check-runner.ts';
import { type Findings, judgeProof } from '../../../core/report/proof.ts';
import type { Landing } from '../../../core/report/verdicts.ts';
import { moveBranch } from '../../../git/branch/move-branch.ts';
import type { Move } from '../../../git/branch/move-record.ts';
import { differences } from '../../../git/changes.ts';
import { isAmong } from '../../../git/folder-files.ts';
import { git } from '../../../git/git.ts';
import type { Head } from '../../../git/head.ts';
import { namePaths } from '../../../git/paths.ts';
import { requireObjects } from '../../../git/pruning.ts';
import { writeReceipt } from '../../../git/records.ts';
import { editedPaths } from '../../../git/status.ts';
import type { Patch } from '../../../git/trees.ts';
import { type MovedBar, STOPPED } from '../../workspaces.ts';
import { type Bar, barInDiff, joinBars } from '../bar.ts';
import { keepAs } from '../check-step.ts';
import type { Context } from '../context.ts';
import { type CheckedTree, type CheckSubject, findingsFor, judge } from '../judging.ts';
import { acceptanceOf } from './acceptance.ts';
import { type Candidate, refusedLanding } from './candidate.ts';
import { findFault } from './find-fault.ts';
import { inTheWay, takenBy } from './in-the-way.ts';
import { buildStack, type ReportLanding, type Stack } from './stack.ts';

const MOST_OVERTAKEN = 8;
const MOST_FIXES = 3;

/**
 * Reports an outcome for each candidate. A group is checked as one tree, and lands whole or not at all. In a failing
 * group, the change at fault is found and judged alone on the tip. Those behind it are returned, for the next batch.
 */
export async function landBatch(
  context: Context,
  candidates: readonly Candidate[],
  report: ReportLanding,
): Promise<Candidate[]> {
  const behind: Candidate[] = [];
  const alone = candidates.filter(({ request }) => request.needsApproval || request.fromFolder || request.opinion);
  const groups = [candidates.filter((candidate) => !alone.includes(candidate)), ...alone.map((one) => [one])];
  for (let group = groups.shift(); group; group = groups.shift()) {
    for (const candidate of group.filter((one) => isStopped(context, one))) report(candidate, STOPPED);
    const wanted = group.filter((candidate) => !isStopped(context, candidate));
    if (wanted.length > 0) groups.unshift(...(await landGroup(context, wanted, report, behind)));
  }
  return behind;
}

/** Returns the groups to try next, made of the candidates that have no outcome yet. */
async function landGroup(
  context: Context,
  group: readonly Candidate[],
  report: ReportLanding,
  behind: Candidate[],
): Promise<Candidate[][]> {
  const { tip, obstacle } = await context.branch.read();
  if (obstacle && !group[0]?.request.needsApproval) {
    for (const candidate of group) report(candidate, { kind: 'held', reason: obstacle });
    return [];
  }
  const stack = await buildStack(context, group, tip, report);
  const again = stack.layers.length > 0 ? await landStack(context, stack, tip, report, behind) : [];
  return [...again, stack.deferred];
}

async function landStack(
  context: Context,
  stack: Stack,
  tip: Head,
  report: ReportLanding,
  behind: Candidate[],
): Promise<Candidate[][]> {
  const members = stack.layers.map(({ candidate }) => candidate);
  const requests = members.map(({ request }) => request);
  const signal = AbortSignal.any([context.disposed, ...requests.map((request) => request.signal)]);
  const since = members[0]?.since;
  const unlessStopped = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
  const upTo = (count: number): CheckSubject => ({
    tip,
    since,
    tree: stack.layers.slice(0, count).findLast(({ patch }) => patch)?.patch?.tree ?? tip.tree,
    signal,
    task: requests[0]?.task,
    works: members.slice(0, count).map(({ kept }) => kept),
    which: 'all',
    inFull: requests.slice(0, count).some(({ final, task }) => final && task.progress?.origin === 'request'),
    isBatch: members.length > 1,
    verify: requests.slice(0, count).flatMap(({ final, task }) => (final ? task : [])),
  });
  const [first] = members;
  const failure = first?.failure;
  if (first) first.failure = undefined;
  const toLand = stack.top === tip ? 'no change' : 'change';
  const verdict = await unlessStopped(judge(context, { ...upTo(members.length), toLand, failure }));
  if (!verdict || signal.aborted) return [members];

  if (members.length > 1 && blocksLanding(verdict)) {
    const subjects = members.map((_, index) => upTo(index + 1));
    const fault = await unlessStopped(findFault(context, subjects, verdict));
    const suspect = fault && members[fault.index];
    if (!suspect || signal.aborted) return [members];
    suspect.failure = fault.failure;
    behind.push(...members.slice(fault.index + 1));
    return [members.slice(0, fault.index), [suspect]];
  }
  const isFixed = verdict.tree !== stack.top.tree;
  const half = Math.ceil(members.length / 2);
  const halves = [members.slice(0, half), members.slice(half)];
  if (!first || (members.length > 1 && isFixed)) return halves;
  if (blocksLanding(verdict)) {
    // A command that uses git fails if the tree was pruned under it, and that is no fault of the change.
    await requireObjects(context.repository, stack.top.commit, tip.commit);
    return finishWith(report, first, refusedLanding(first.kept, verdict));
  }
  if (isFixed && ++first.fixes > MOST_FIXES) {
    const reason = "The checks' fix commands keep changing the files.";
    return finishWith(report, first, refusedLanding(first.kept, { reason }));
  }
  if (isFixed) {
    // The next round commits the fixed tree, and finds its passes in the cache.
    first.patch = { base: tip.commit, tree: verdict.tree };
    return [members];
  }

  const patch = { base: tip.commit, tree: stack.top.tree };
  const judged = { ...patch, base: (since ?? tip).commit };
  const bar = joinBars([verdict.bar, await barInDiff(context, judged)]);
  const findings = await Promise.all(stack.layers.map((layer) => findingsOf(context, layer, verdict, bar)));
  const waits = requests.some(
    ({ needsApproval, needsProof }, index) =>
      needsApproval || (needsProof && judgeProof(findings[index] ?? {}).unproven),
  );
  if (members.length > 1) return bar.moves.length > 0 || waits ? halves : moveTo(context, stack, tip, findings, report);

  const [own = {}] = findings;
  if (bar.moves.length > 0) {
    const accepted = await acceptanceOf(context, first.request, judged, bar);
    if ('kind' in accepted) {
      const { id, why } = first.request.opinion ?? {};
      if (id !== accepted.id) return finishWith(report, first, accepted);
      const unjudged = { id, details: [...bar.moves, why].join('\n') };
      const evidence = own.evidence && { ...own.evidence, changed_tests: undefined };
      return finishWith(report, first, await awaitApproval(context, first, patch, { ...own, evidence, unjudged }));
    }
    if (own.evidence) own.evidence.changed_tests = accepted;
  }
  if (waits) return finishWith(report, first, await awaitApproval(context, first, patch, own));
  return moveTo(context, stack, tip, findings, report);
}

/** The tasks of a batch share its checks, and each answers for the tests that its own commit changes. */
async function findingsOf(
  { inspector }: Context,
  { candidate, patch }: Stack['layers'][number],
  verdict: CheckedTree,
  bar: Bar,
): Promise<Findings> {
  const { evidence, unproven = candidate.unproven } = findingsFor(candidate.request.task, verdict);
  const own = patch && bar.files.length > 0 ? (await inspector.inspect(patch)).changes : [];
  const files = bar.files.filter((file) => own.some(({ path }) => path === file));
  if (evidence && files.length > 0) evidence.changed_tests = { files, accepted_by: 'old_tests' };
  return { evidence, ...(unproven && { unproven }) };
}

async function moveTo(
  { repository, notice }: Context,
  { layers, top }: Stack,
  tip: Head,
  findings: readonly Findings[],
  report: ReportLanding,
): Promise<Candidate[][]> {
  const landings = layers.map(({ candidate, commit }, index) => ({
    candidate,
    facts: { ...(commit && { commit }), ...findings[index] },
  }));
  const receipts = landings.map(({ candidate, facts }) => ({
    id: candidate.request.id,
    work: candidate.kept.commit,
    ...facts,
  }));
  if (top === tip) for (const receipt of receipts) writeReceipt(repository, receipt);
  const move: Move = { kind: 'files', branch: tip.branch ?? '', from: tip.commit, to: top.commit, receipts };
  const only = layers[0]?.candidate;
  let editedSince: string[] = [];
  if (only && top !== tip && takenBy(only).length > 0) {
    // Look again for edits that the user made while the checks ran, because git does not check this kind of move.
    const change = await differences(repository, tip.tree, top.tree);
    const files = await inTheWay(repository, only, tip, change, await editedPaths(repository));
    if ('kind' in files) return finishWith(report, only, files);
    const { whole, shared } = files;
    move.shared = shared;
    editedSince = files.editedSince;
    if (change.every((entry) => isAmong(entry, whole) || shared.some(({ path }) => path === entry.path)))
      move.kind = 'state';
    else move.taken = whole;
  }
  const outcome = top === tip ? ({ kind: 'moved' } as const) : await moveBranch(repository, move);

  if (outcome.kind === 'moved' && editedSince.length > 0)
    notice(
      `${namePaths(repository, editedSince)} changed after ${only?.request.task.taskId} was reported. Those edits stay uncommitted.`,
    );
  const again: Candidate[] = [];
  for (const { candidate, facts } of landings) {
    if (outcome.kind === 'moved') report(candidate, { kind: 'landed', ...facts });
    else if (outcome.kind === 'held') report(candidate, outcome);
    else if (++candidate.overtaken <= MOST_OVERTAKEN) again.push(candidate);
    else report(candidate, { kind: 'held', reason: 'The branch kept moving while the change was being checked.' });
  }
  return [again];
}

/** Keeps the checked tree, so that the user approves it with the edits of hooks and `fix` commands included. */
async function awaitApproval(
  context: Context,
  { request, kept }: Candidate,
  patch: Patch,
  findings: Omit<Extract<Landing, { kind: 'checked' }>, 'kind' | 'diffStat'>,
): Promise<Landing> {
  const work = await keepAs(context, request.task.taskId, kept, patch);
  const args = ['-c', 'core.quotePath=false', 'diff-tree', '-r', '--stat', '-M', work.base, work.tree];
  return { kind: 'checked', ...findings, diffStat: (await git(context.repository.top, args)).replace(/^ /gm, '') };
}

function finishWith(report: ReportLanding, candidate: Candidate, landing: Landing | MovedBar): Candidate[][] {
  report(candidate, landing);
  return [];
}

function isStopped({ disposed }: Context, { request }: Candidate): boolean {
  return disposed.aborted || request.signal.aborted;
}
