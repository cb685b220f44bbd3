import { messageOf } from '../base/problem.ts';
import { CheckRunner, type Judgement, refuses, type Site, verifyCommands } from '../checks/check-runner.ts';
import type { CheckVerdict, Landing } from '../core/report/verdicts.ts';
import type { CheckRequest, LandingRequest, Workspaces, WorkspacesOptions } from './workspaces.ts';

const STOPPED: Landing = { kind: 'held', reason: 'Its checks were stopped before they finished.' };

/**
 * Attempts work in the project's folder and nothing is committed. With no diff and no base, any red check refuses.
 * The caller sees to it that no attempt writes while `check` or `land` runs.
 */
export function createInPlace(options: WorkspacesOptions): Workspaces {
  const checks = new InPlaceChecks(options);
  return {
    inPlace: true,
    recover: async () => {},
    prepare: () => checks.prepare(),
    open: async () => ({ folder: options.layout.root, conflicts: [] }),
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
  #queue: Promise<unknown> = Promise.resolve();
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
    const run = async (site: Site): Promise<Judgement> => {
      const project = await this.#runner.runProjectChecks(site, which);
      if (which !== 'all' || refuses(project)) return project;
      const verify = await this.#runner.runVerify(site, task);
      return refuses(verify) ? verify : project;
    };
    return this.#inTurn(() => this.#atSite([signal], run).catch(failureOf));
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
    await this.#queue;
  }

  /** A batch takes requests until its turn comes, and at least to the end of this turn of the event loop. */
  #nextBatch(): { requests: LandingRequest[]; landings: Promise<Map<LandingRequest, Landing>> } {
    const requests: LandingRequest[] = [];
    const landings = this.#inTurn(async () => {
      await new Promise((resolve) => setImmediate(resolve));
      this.#gathering = undefined;
      return this.#landBatch(requests);
    });
    return { requests, landings };
  }

  async #landBatch(requests: readonly LandingRequest[]): Promise<Map<LandingRequest, Landing>> {
    const sharing = requests.filter((request) => this.#needsChecks(request));
    const signals = sharing.map(({ signal }) => signal);
    const shared = await this.#atSite(signals, (site) => this.#runner.runProjectChecks(site)).catch(haltOf);
    const verdicts = new Map<LandingRequest, Judgement | Landing>();
    for (const request of requests) {
      const verify = (site: Site): Promise<Judgement> => this.#runner.runVerify(site, request.task);
      verdicts.set(request, await this.#atSite([request.signal], verify).catch(haltOf));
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

  /** The work is stopped once nobody is left who wants it. */
  async #atSite<T>(wanted: readonly AbortSignal[], use: (site: Site) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const reconsider = (): void => {
      if (this.#disposed || wanted.every((signal) => signal.aborted)) controller.abort();
    };
    for (const signal of wanted) signal.addEventListener('abort', reconsider);
    this.#running.add(controller);
    reconsider();
    try {
      return await use({ folder: this.#folder, signal: controller.signal });
    } finally {
      this.#running.delete(controller);
      for (const signal of wanted) signal.removeEventListener('abort', reconsider);
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

function landingOf(
  request: LandingRequest,
  own: Judgement | Landing,
  project: Judgement | Landing | undefined,
  suspects: readonly string[],
): Landing {
  if ('kind' in own) return own;
  if (project && 'kind' in project) return project;
  const red = [own, project].filter(isRefusal);
  if (red.length === 0) return passed(request, project?.reason);
  const details = red.map((verdict) => verdict.details);
  if (!refuses(own) && suspects.length > 0) {
    details.unshift(
      `Other work in this folder was checked together with yours and failed its own verify: ${suspects.join(', ')}. ` +
        'The cause may lie there. Mend only what your own change broke.',
    );
  }
  return { kind: 'refused', reason: red.map(({ reason }) => reason).join(' '), details: details.join('\n\n') };
}

function passed({ needsApproval, wrote }: LandingRequest, checks?: string): Landing {
  return needsApproval && wrote
    ? { kind: 'checked', diffStat: 'The change was made in place, and is in your folder already.' }
    : { kind: 'landed', ...(checks && { checks }) };
}

function isRefusal(verdict: Judgement | Landing | undefined): verdict is Judgement {
  return verdict !== undefined && 'outcome' in verdict && refuses(verdict);
}

function haltOf(error: unknown): Landing {
  return { kind: 'halted', reason: 'The checks could not be run.', details: messageOf(error) };
}

function failureOf(error: unknown): CheckVerdict {
  return { outcome: 'fail', reason: 'The checks could not be run.', details: messageOf(error) };
}
