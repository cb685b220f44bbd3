import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, TaskbusError } from '../../../base/problem.ts';
import type { SerialQueue } from '../../../base/serial-queue.ts';
import { blocksLanding, redChecks, verifyCommands } from '../../../checks/check-runner.ts';
import type { Landing } from '../../../core/report/verdicts.ts';
import type { Task } from '../../../generated/formats.ts';
import { recoverBranch } from '../../../git/branch/move-branch.ts';
import { amendSnapshot, readSnapshot } from '../../../git/folder/snapshot.ts';
import type { Tip } from '../../../git/head.ts';
import { dropWork, type KeptWork, readWork } from '../../../git/kept-work.ts';
import { despiteOtherGit } from '../../../git/pruning.ts';
import { type Receipt, readReceipt } from '../../../git/records.ts';
import { deliverIgnoredArtifacts } from '../../../git/worktree/artifacts.ts';
import type { LandingRequest, MovedBar } from '../../workspaces.ts';
import { STOPPED } from '../../workspaces.ts';
import type { Leases } from '../attempts/leases.ts';
import { committedSince } from '../attempts/own-edits.ts';
import { barInDiff, joinBars } from '../bar.ts';
import type { Context } from '../context.ts';
import type { FirstTrial } from '../first-trial.ts';
import { type CheckedTree, findingsFor, judge } from '../judging.ts';
import { landBatch } from './batch.ts';
import { admit, type Candidate, refusedLanding } from './candidate.ts';
import { takeForLanding } from './from-folder.ts';
import { brokenBySubtasks } from './passed-over.ts';

type Outcome = Landing | MovedBar;

const LARGEST_BATCH = 16;
/** A change waits for attempts that may be about to end, for this share of the time that checking them apart would add. */
const GATHERING = { share: 0.2, mostMs: 5000, pollMs: 25 };

/** Lands changes in batches. Requests that arrive while one batch is being checked form the next. */
export class LandingQueue {
  readonly #context: Context;
  readonly #branchQueue: SerialQueue;
  readonly #byId = new Map<string, Promise<Outcome>>();
  readonly #admitting = new Set<Promise<unknown>>();
  #waiting = new Map<Candidate, { resolve(landing: Outcome): void; reject(error: unknown): void }>();

  readonly #trial: FirstTrial;
  readonly #leases: Leases;
  #firstArrival = 0;

  constructor(context: Context, branchQueue: SerialQueue, trial: FirstTrial, leases: Leases) {
    this.#trial = trial;
    this.#leases = leases;
    this.#context = context;
    this.#branchQueue = branchQueue;
  }

  land(request: LandingRequest): Promise<Outcome> {
    const landing =
      this.#byId.get(request.id) ??
      despiteOtherGit(this.#context.repository, () => this.#land(request))
        .catch((error) => this.#failure(request, error))
        .finally(() => this.#byId.delete(request.id));
    this.#byId.set(request.id, landing);
    return landing;
  }

  async #land(request: LandingRequest): Promise<Outcome> {
    // A planner's result has nothing to land, and its subtasks need not wait.
    if (request.final || request.wrote) await this.#trial.ended;
    const admission = this.#admit(request);
    this.#admitting.add(admission);
    const { kept, outcome } = await admission.finally(() => this.#admitting.delete(admission));
    const landing = await outcome;
    if (landing.kind === 'landed' || landing.kind === 'empty') await this.#finish(request, kept);
    const isOver = landing.kind === 'landed' || (landing.kind === 'empty' && !request.final);
    if (isOver && request.snapshot !== undefined)
      amendSnapshot(this.#context.repository, request.snapshot, { landed: true });
    return landing;
  }

  /** Resolves once the request has its place in the queue, or needs none. */
  async #admit(request: LandingRequest): Promise<{ kept?: KeptWork; outcome: Outcome | Promise<Outcome> }> {
    const { repository } = this.#context;
    const stuck = await recoverBranch(repository);
    const receipt = readReceipt(repository, request.id);
    const refusal = receipt || stuck ? undefined : await takeForLanding(this.#context, request);
    if (refusal) return { outcome: refusal };
    const kept = await readWork(repository, request.task.taskId);
    if (receipt) return { kept: kept?.commit === receipt.work ? kept : undefined, outcome: landedBy(receipt) };
    if (stuck) return { outcome: { kind: 'held', reason: stuck } };
    const since = await committedSince(
      repository,
      request.snapshot === undefined ? undefined : readSnapshot(repository, request.snapshot),
    );
    if (!kept) return { outcome: this.#verifyAlone(request, since) };
    const candidate = await admit(this.#context, request, kept);
    if ('kind' in candidate) return { outcome: candidate };
    candidate.since = since;
    if (this.#waiting.size === 0) this.#firstArrival = Date.now();
    const landing = new Promise<Outcome>((resolve, reject) => this.#waiting.set(candidate, { resolve, reject }));
    void this.#branchQueue.take(() => this.#landWaiting());
    return {
      kept,
      outcome: landing.then<Outcome>((result) =>
        result.kind === 'empty' ? this.#verifyAlone(request, since) : result,
      ),
    };
  }

  async #gather(): Promise<void> {
    const { checks, disposed } = this.#context;
    if (!checks.runs.areSlow()) return;
    const seconds = checks.runs.suiteSeconds();
    const until = this.#firstArrival + Math.min(seconds * 1000 * GATHERING.share, GATHERING.mostMs);
    const expectsMore = (): boolean =>
      this.#waiting.size > 0 &&
      this.#leases.mayBringWork(new Set([...this.#waiting.keys()].map(({ request }) => request.task.taskId)));
    while (Date.now() < until && expectsMore() && !disposed.aborted) await delay(GATHERING.pollMs);
  }

  async #landWaiting(): Promise<void> {
    await this.#gather();
    await Promise.allSettled(this.#admitting);
    const batch = new Map([...this.#waiting].slice(0, LARGEST_BATCH));
    for (const candidate of batch.keys()) this.#waiting.delete(candidate);
    try {
      const behind = await landBatch(this.#context, [...batch.keys()], (candidate, landing) =>
        batch.get(candidate)?.resolve(landing),
      );
      if (behind.length === 0) return;
      this.#waiting = new Map([...[...batch].filter(([candidate]) => behind.includes(candidate)), ...this.#waiting]);
      void this.#branchQueue.take(() => this.#landWaiting());
    } catch (error) {
      for (const { reject } of batch.values()) reject(error);
    }
  }

  /**
   * Runs the checks and `verify` on the tip for a task that has no change to land. The checks are mostly cached. With
   * `since`, the task's work is in the commits since then, and is judged as a change.
   */
  async #verifyAlone(request: LandingRequest, since: Tip | undefined): Promise<Landing> {
    const { task, subtasks = [], final, signal: stopped } = request;
    if (!final) return { kind: 'empty' };
    const { tip } = await this.#context.branch.read();
    const signal = AbortSignal.any([stopped, this.#context.disposed]);
    const subject = { tip, tree: tip.tree, signal, task, verify: [task] };
    const verdict = await judge(this.#context, {
      ...subject,
      since,
      which: 'all',
      toLand: since ? 'change' : 'no change',
    });
    if (signal.aborted) return STOPPED;
    if (blocksLanding(verdict)) return refusedLanding(undefined, verdict);
    if (since) {
      const [move] = joinBars([
        verdict.bar,
        await barInDiff(this.#context, { base: since.commit, tree: tip.tree }),
      ]).moves;
      const rewritten = verdict.tree !== tip.tree && 'The checks pass only after changing files.';
      const doubt = move ? `Its work was committed by hand, with no second opinion on the tests. ${move}` : rewritten;
      return { kind: 'landed', ...findingsFor(task, verdict), ...(doubt && { unproven: doubt }) };
    }
    const broken = await brokenBySubtasks(this.#context, { tip, tree: tip.tree, signal }, task, subtasks, verdict);
    if (signal.aborted) return STOPPED;
    if (broken) return { kind: 'empty', ...broken };
    const unproven = task.progress?.sent_back_empty && doubtAboutNoChange(task, verdict);
    const findings = { ...findingsFor(task, verdict), ...(unproven && { unproven }) };
    return unproven && request.needsProof ? { kind: 'checked', ...findings } : { kind: 'empty', ...findings };
  }

  async #finish({ task }: LandingRequest, kept: KeptWork | undefined): Promise<void> {
    const { repository, pool, notice } = this.#context;
    pool.forget(task.taskId);
    if (!kept) return;
    for (const text of await deliverIgnoredArtifacts(repository, kept)) notice(text);
    // The change has landed, so failing to delete its ref deserves only a notice.
    await dropWork(repository, task.taskId).catch((error) => notice(messageOf(error)));
  }

  #failure({ signal }: LandingRequest, error: unknown): Landing {
    if (signal.aborted || this.#context.disposed.aborted) return STOPPED;
    const [cause = '', ...rest] = messageOf(error).split('\n');
    if (error instanceof TaskbusError) return { kind: 'held', reason: cause, fault: error.message };
    return {
      kind: 'halted',
      reason: `The change could not be landed. ${cause}`,
      details: rest.join('\n') || undefined,
    };
  }
}

/** The checks passed before the task too, so only its own `verify` can show that no change was needed. */
function doubtAboutNoChange(task: Task, verdict: CheckedTree): string | undefined {
  const red = redChecks(verdict);
  if (red.length > 0) return `It changed nothing, and these checks are red: ${red.join(', ')}.`;
  return verifyCommands(task).length > 0
    ? undefined
    : 'It changed nothing, and has no verify command to show that this is right.';
}

function landedBy({ commit, evidence, unproven }: Receipt): Landing {
  return { kind: 'landed', ...(commit && { commit }), ...(evidence && { evidence }), ...(unproven && { unproven }) };
}
