import { setTimeout as delay } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { mask } from '../../../platform/api-keys.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import { BEAT_MS, DAY_SECONDS, type keysOf, type News, type Order, type Report } from '../protocol.ts';

const SIGN_OF_LIFE_MS = 1000;
const REPEAT_MS = 2000;
/** With no order for so long, nobody counts what the agent spends. A restart of Redis takes less. */
const UNHEARD_MS = 15_000;
/** Whoever said `stop` has been ended by then. */
const PARTING_MS = 5000;
/** A finished attempt is kept ready for so long after Redis has gone, rather than be paid for twice. */
const KEPT_MS = 3600_000;
const MOST_LINES = 100;

export type Dismissal = 'stop' | 'over' | 'unheard';

/** A worker's side of one job: it reads the sender's order, and repeats its reports until they have been heard. */
export class Line {
  /** Aborts, with a Dismissal as its reason, when the job is no longer wanted. */
  readonly signal: AbortSignal;
  order: Order;
  readonly #stopper = new AbortController();
  readonly #redis: Redis;
  readonly #keys: ReturnType<typeof keysOf>;
  readonly #worker: string;
  readonly #secrets: readonly string[];
  #next: News | undefined = {};
  #unheard: { number: number; text: string }[] = [];
  #count = 0;
  #waker = new AbortController();
  readonly #last = { order: performance.now(), sent: 0, progress: performance.now(), end: Number.POSITIVE_INFINITY };

  constructor(redis: Redis, keys: ReturnType<typeof keysOf>, order: Order, worker: string, secrets: readonly string[]) {
    this.signal = this.#stopper.signal;
    this.order = order;
    this.#redis = redis;
    this.#keys = keys;
    this.#worker = worker;
    this.#secrets = secrets;
  }

  /** Of a flood of output only the last lines are sent. Spend always is. */
  tell({ events = [], errors = [], ...rest }: News = {}): void {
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
  async keepUp(leaving: AbortSignal): Promise<'heard' | Dismissal> {
    for (;;) {
      this.#waker = new AbortController();
      await this.#beat().catch(() => {});
      const now = performance.now();
      const { state } = this.order;
      const dismissal = state !== 'wanted' ? state : now - this.#last.order > UNHEARD_MS ? 'unheard' : undefined;
      if (dismissal) this.#stopper.abort(dismissal);
      if (now > this.#last.end) {
        const isHeard = !this.#next && this.#unheard.length === 0;
        if (isHeard && (state === 'over' || leaving.aborted)) return 'heard';
        if (state === 'over') return state;
        const patience = dismissal === 'unheard' && !isHeard && !leaving.aborted ? KEPT_MS : PARTING_MS;
        if ((dismissal || leaving.aborted) && now - this.#last.end > patience) return dismissal ?? 'unheard';
      }
      await delay(BEAT_MS, undefined, { signal: this.#waker.signal }).catch(() => {});
    }
  }

  async #beat(): Promise<void> {
    const now = performance.now();
    const order = parseLine<Order>((await this.#redis.get(this.#keys.order)) ?? '');
    if (order) {
      if (order.heard > this.order.heard || this.#unheard.length === 0) this.#last.progress = now;
      this.#last.order = now;
      this.order = order;
      this.#unheard = this.#unheard.filter(({ number }) => number > order.heard);
    }
    if (this.order.state === 'over') return;
    // With none waiting to be read, Redis has lost them.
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
