import { messageOf } from '../base/problem.ts';
import { SerialQueue } from '../base/serial-queue.ts';
import { blocksLanding, CheckRunner, verifyCommands } from '../checks/check-runner.ts';
import type { CheckResult, CheckTarget } from '../checks/target.ts';
import type { CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { CheckRequest, LandingRequest, Workspaces, WorkspacesOptions } from './workspaces.ts';
import { checksNotRun, STOPPED } from './workspaces.ts';

/**
 * Attempts work in the project's folder and nothing is committed. There is no base to compare with, so any failing
 * check refuses the work. The caller must ensure that no attempt writes while `check` or `land` runs.
 */
export function createInPlace(options: WorkspacesOptions): Workspaces {
  const checks = new InPlaceChecks(options);
  return {
    inPlace: true,
    isInDoubt: false,
    recover: async () => {},
    prepare: () => checks.prepare(),
    probe: () => checks.prepare(),
    open: async () => ({ folder: options.layout.root, conflicts: [] }),
    warm: () => {},
    openForClaim: async () => ({ folder: options.layout.root, conflicts: [] }),
    // With no diff, a missing output may be one that the change deleted.
    close: async () => ({ secrets: [] }),
    takeFromFolder: async () => ({ secrets: [] }),
    check: (request) => checks.check(request),
    land: (request) => checks.land(request),
    commitState: async () => {},
    dispose: () => checks.dispose(),
  };
}

/** Runs one thing at a time, since all of them share a folder. */
class InPlaceChecks {
  readonly #folder: string;
  readonly #runner: CheckRunner;
  readonly #hasChecks: boolean;
  readonly #running = new Set<AbortController>();
  #disposed = false;
  readonly #queue = new SerialQueue();
  #gathering?: { requests: LandingRequest[]; landings: Promise<Map<LandingRequest, Landing>> };

  constructor(options: WorkspacesOptions) {
    this.#folder = options.layout.root;
    this.#runner = new CheckRunner(options);
    this.#hasChecks = options.config.checks.some((check) => !check.on_demand);
  }

  prepare(): Promise<void> {
    return this.#runner.prepareSandbox();
  }

  check({ task, which, signal }: CheckRequest): Promise<CheckVerdict> {
    const run = async (target: CheckTarget): Promise<CheckResult> => {
      const project = await this.#runner.runProjectChecks(target, which);
      if (which !== 'all' || blocksLanding(project)) return project;
      const verify = await this.#runner.runVerify(target, task);
      return blocksLanding(verify) ? verify : project;
    };
    return this.#queue.take(() => this.#inFolder([signal], run).catch(checksNotRun));
  }

  async land(request: LandingRequest): Promise<Landing> {
    if (!request.final) return { kind: 'landed' };
    if (!this.#needsChecks(request) && verifyCommands(request.task).length === 0) return passed(request);
    this.#gathering ??= this.#nextBatch();
    this.#gathering.requests.push(request);
    return (await this.#gathering.landings).get(request) ?? STOPPED;
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    for (const controller of this.#running) controller.abort();
    await this.#queue.take(async () => {});
  }

  /** A batch collects requests until it starts, and at least until the end of this turn of the event loop. */
  #nextBatch(): { requests: LandingRequest[]; landings: Promise<Map<LandingRequest, Landing>> } {
    const requests: LandingRequest[] = [];
    const landings = this.#queue.take(async () => {
      await new Promise((resolve) => setImmediate(resolve));
      this.#gathering = undefined;
      return this.#landBatch(requests);
    });
    return { requests, landings };
  }

  async #landBatch(requests: readonly LandingRequest[]): Promise<Map<LandingRequest, Landing>> {
    const sharing = requests.filter((request) => this.#needsChecks(request));
    const signals = sharing.map(({ signal }) => signal);
    const shared = await this.#inFolder(signals, (target) => this.#runner.runProjectChecks(target)).catch(haltOf);
    const verdicts = new Map<LandingRequest, CheckResult | Landing>();
    for (const request of requests) {
      const verify = (target: CheckTarget): Promise<CheckResult> => this.#runner.runVerify(target, request.task);
      verdicts.set(request, await this.#inFolder([request.signal], verify).catch(haltOf));
    }

    const isStopped = ({ signal }: LandingRequest): boolean => this.#disposed || signal.aborted;
    const suspects = [...verdicts]
      .filter(([request, own]) => sharing.includes(request) && !isStopped(request) && isRefusal(own))
      .map(([{ task }]) => task.taskId);
    const landings = new Map<LandingRequest, Landing>();
    for (const [request, own] of verdicts) {
      const project = this.#needsChecks(request) ? shared : undefined;
      landings.set(request, isStopped(request) ? STOPPED : landingOf(request, own, project, suspects));
    }
    return landings;
  }

  #needsChecks(request: LandingRequest): boolean {
    return request.wrote && this.#hasChecks;
  }

  /** Aborts the work once every one of the `wanted` signals has been aborted. */
  async #inFolder<T>(wanted: readonly AbortSignal[], use: (target: CheckTarget) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const abortIfUnwanted = (): void => {
      if (this.#disposed || wanted.every((signal) => signal.aborted)) controller.abort();
    };
    for (const signal of wanted) signal.addEventListener('abort', abortIfUnwanted);
    this.#running.add(controller);
    abortIfUnwanted();
    try {
      return await use({ folder: this.#folder, signal: controller.signal });
    } finally {
      this.#running.delete(controller);
      for (const signal of wanted) signal.removeEventListener('abort', abortIfUnwanted);
    }
  }
}

function landingOf(
  request: LandingRequest,
  own: CheckResult | Landing,
  project: CheckResult | Landing | undefined,
  suspects: readonly string[],
): Landing {
  if ('kind' in own) return own;
  if (project && 'kind' in project) return project;
  const red = [own, project].filter(isRefusal);
  if (red.length === 0) return passed(request, [project, own]);
  const details = red.map((verdict) => verdict.details);
  if (!blocksLanding(own) && suspects.length > 0) {
    details.unshift(
      `Other work in this folder was checked together with yours and failed its own verify: ${suspects.join(', ')}. ` +
        'The cause may lie there. Fix only what your own change broke.',
    );
  }
  const reason = red.map((verdict) => verdict.reason).join(' ');
  return { kind: 'refused', reason, details: details.join('\n\n'), symptom: red.at(-1)?.symptom };
}

function passed({ needsApproval, wrote }: LandingRequest, verdicts: (CheckResult | undefined)[] = []): Landing {
  const evidence = { commands: verdicts.flatMap((verdict) => verdict?.commands ?? []) };
  return needsApproval && wrote
    ? { kind: 'checked', evidence, diffStat: 'The change was made in place, and is in your folder already.' }
    : { kind: 'landed', evidence };
}

function isRefusal(verdict: CheckResult | Landing | undefined): verdict is CheckResult {
  return verdict !== undefined && 'outcome' in verdict && blocksLanding(verdict);
}

function haltOf(error: unknown): Landing {
  return { kind: 'halted', reason: 'The checks could not be run.', details: messageOf(error) };
}
