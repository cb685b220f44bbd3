import { setTimeout as delay } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { Config } from '../../../core/catalog/catalog.ts';
import type { Repository } from '../../../git/repository.ts';
import { scratchCommit } from '../../../git/trees.ts';
import type { Pool } from '../../../git/worktree/pool.ts';
import { mask } from '../../../platform/api-keys.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import type { Runner } from '../../../runners/runner.ts';
import type { Layout } from '../../../store/layout.ts';
import {
  BEAT_MS,
  DAY_SECONDS,
  type JobCode,
  type JobControl,
  type JobUpdate,
  type keysOf,
  type Report,
} from '../protocol.ts';
import type { Remote } from '../remote.ts';

const SIGN_OF_LIFE_MS = 1000;
const REPEAT_MS = 2000;
/** With no control message for this long, nobody is counting what the agent spends. A restart of Redis takes less. */
const UNHEARD_MS = 15_000;
/** A sender that said `stop` has exited within this time. */
const PARTING_MS = 5000;
/** A finished attempt is kept ready for so long after Redis has gone, rather than be paid for twice. */
const KEPT_MS = 3600_000;
const MOST_LINES = 100;

type StopReason = 'stop' | 'over' | 'unheard';

/** The worker's own settings, which no job can change. */
export interface Machine {
  name: string;
  layout: Layout;
  repository: Repository;
  config: Config;
  runner: Runner;
  /** These are masked in everything that the worker sends. */
  secrets: readonly string[];
}

/** What a worker needs for one job, once it has fetched the code. */
export interface JobContext extends Machine {
  jobId: string;
  site: JobCode;
  pool: Pool;
  remote: Remote;
  channel: JobChannel;
  /** Aborts when the job is cancelled or the worker shuts down. */
  signal: AbortSignal;
  notice(text: string): void;
}

/** The worker's side of one job. It reads the sender's control messages, and repeats reports until they are received. */
export class JobChannel {
  /** Aborts, with a StopReason as its reason, when the job is no longer wanted. */
  readonly signal: AbortSignal;
  control: JobControl;
  readonly #stopper = new AbortController();
  readonly #redis: Redis;
  readonly #keys: ReturnType<typeof keysOf>;
  readonly #worker: string;
  readonly #secrets: readonly string[];
  #next: JobUpdate | undefined = {};
  #unheard: { number: number; text: string }[] = [];
  #count = 0;
  #waker = new AbortController();
  readonly #last = { control: performance.now(), sent: 0, progress: performance.now(), end: Number.POSITIVE_INFINITY };

  constructor(
    redis: Redis,
    keys: ReturnType<typeof keysOf>,
    control: JobControl,
    worker: string,
    secrets: readonly string[],
  ) {
    this.signal = this.#stopper.signal;
    this.control = control;
    this.#redis = redis;
    this.#keys = keys;
    this.#worker = worker;
    this.#secrets = secrets;
  }

  /** Queues an update. Only the last lines of a flood of output are sent, but spend always is. */
  tell({ events = [], errors = [], ...rest }: JobUpdate = {}): void {
    const all = [...(this.#next?.events ?? []), ...events];
    this.#next = {
      ...this.#next,
      ...rest,
      events: all.filter(({ type }, index) => type !== 'activity' || index >= all.length - MOST_LINES),
      errors: [...(this.#next?.errors ?? []), ...errors].slice(-MOST_LINES),
    };
    if (!rest.end) return;
    this.#last.end = performance.now();
    this.#waker.abort();
  }

  /** Runs until the job's end was heard, or never will be. `leaving` cuts the wait short. */
  async keepUp(leaving: AbortSignal): Promise<'heard' | StopReason> {
    for (;;) {
      this.#waker = new AbortController();
      await this.#beat().catch(() => {});
      const now = performance.now();
      const { state } = this.control;
      const stopReason = state !== 'wanted' ? state : now - this.#last.control > UNHEARD_MS ? 'unheard' : undefined;
      if (stopReason) this.#stopper.abort(stopReason);
      if (now > this.#last.end) {
        const isHeard = !this.#next && this.#unheard.length === 0;
        if (isHeard && (state === 'over' || leaving.aborted)) return 'heard';
        if (state === 'over') return state;
        const patience = stopReason === 'unheard' && !isHeard && !leaving.aborted ? KEPT_MS : PARTING_MS;
        if ((stopReason || leaving.aborted) && now - this.#last.end > patience) return stopReason ?? 'unheard';
      }
      await delay(BEAT_MS, undefined, { signal: this.#waker.signal }).catch(() => {});
    }
  }

  async #beat(): Promise<void> {
    const now = performance.now();
    const control = parseLine<JobControl>((await this.#redis.get(this.#keys.order)) ?? '');
    if (control) {
      if (control.heard > this.control.heard || this.#unheard.length === 0) this.#last.progress = now;
      this.#last.control = now;
      this.control = control;
      this.#unheard = this.#unheard.filter(({ number }) => number > control.heard);
    }
    if (this.control.state === 'over') return;
    // If reports are unacknowledged and none waits in the list, Redis has lost them.
    const isLost = now - this.#last.progress > REPEAT_MS && (await this.#redis.exists(this.#keys.reports)) === 0;
    if (isLost) this.#last.progress = now;
    const texts = isLost ? this.#unheard.map(({ text }) => text) : [];
    if (this.#next) {
      const number = ++this.#count;
      const text = this.#textOf({ ...this.#next, number });
      this.#next = undefined;
      this.#unheard.push({ number, text });
      texts.push(text);
    }
    if (texts.length === 0 && now - this.#last.sent < SIGN_OF_LIFE_MS) return;
    const { reports } = this.#keys;
    const sent = texts.length > 0 ? texts : [this.#textOf({})];
    await Promise.all([this.#redis.rpush(reports, ...sent), this.#redis.expire(reports, DAY_SECONDS)]);
    this.#last.sent = now;
  }

  #textOf(report: Omit<Report, 'worker'>): string {
    const masked = (_key: string, value: unknown) => (typeof value === 'string' ? mask(value, this.#secrets) : value);
    return JSON.stringify({ ...report, worker: this.#worker }, masked);
  }
}

/** Returns a function that sends a tree back as the work so far, unless it was the last one sent. */
export function workSender({ repository, remote, channel, jobId, site }: JobContext): (tree: string) => Promise<void> {
  let last = { commit: site.commit, tree: site.tree };
  return async (tree) => {
    if (tree === last.tree || channel.control.state === 'over') return;
    // Each commit descends from the one before, so a late fetch still brings the commit that it was meant for.
    const commit = await scratchCommit(repository, { base: last.commit, tree }, 'Work so far');
    await remote.push([jobId], 'out', commit);
    last = { commit, tree };
    channel.tell({ commit });
  };
}
