import { isDeepStrictEqual } from 'node:util';
import type { Patch, Snapshot } from './protocol.ts';

const POLL_MS = 200;
/** A large plan is polled less often, so that polling takes at most a fifth of a core. */
const REST_PER_WORK = 4;

/** Tells each open page what has changed. With none open, it reads nothing. */
export class Feed {
  readonly #snapshot: () => Snapshot;
  readonly #listeners = new Set<(patch: Patch) => void>();
  #last: Snapshot | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(snapshot: () => Snapshot) {
    this.#snapshot = snapshot;
  }

  /** The first patch is the whole snapshot. Returns the function that unsubscribes. */
  subscribe(listener: (patch: Patch) => void): () => void {
    this.#listeners.add(listener);
    this.#poll(listener);
    return () => void this.#listeners.delete(listener);
  }

  refresh(): void {
    if (this.#listeners.size > 0) this.#poll();
  }

  /** Stamps are compared rather than events awaited: the journal, the plan's log and output all grow in place. */
  #poll(newcomer?: (patch: Patch) => void): void {
    const start = process.cpuUsage();
    const now = this.#snapshot();
    const patch = patchOf(this.#last, now);
    this.#last = now;
    for (const listener of this.#listeners) {
      if (listener === newcomer) listener(patchOf(undefined, now));
      else if (Object.keys(patch).length > 0) listener(patch);
    }
    const { user, system } = process.cpuUsage(start);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), Math.max(POLL_MS, (REST_PER_WORK * (user + system)) / 1000)).unref();
  }
}

function patchOf(before: Snapshot | undefined, { tasks, ...rest }: Snapshot): Patch {
  const patch: Patch = Object.fromEntries(
    Object.entries(rest).filter(([key, value]) => !isDeepStrictEqual(value, before?.[key as keyof Snapshot])),
  );
  if (tasks === before?.tasks) return patch;
  const known = new Map(before?.tasks.map((task) => [task.taskId, JSON.stringify(task)]));
  const changed = tasks.filter((task) => known.get(task.taskId) !== JSON.stringify(task));
  const order = tasks.map(({ taskId }) => taskId);
  if (!before || !isDeepStrictEqual(order, [...known.keys()])) patch.order = order;
  if (changed.length > 0) patch.tasks = changed;
  return patch;
}
