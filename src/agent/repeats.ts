import { createHash } from 'node:crypto';

/**
 * Detects a model that is stuck in a loop. A new call resets every count, so running the tests after each new edit is
 * not a repeat, while cycling through old calls is.
 */
export class Repeats {
  private readonly seen = new Set<string>();
  private readonly counts = new Map<string, number>();

  /** Takes one reply's calls, and names the one that has been made most often. */
  count(calls: { name: string; input: unknown }[]): { name: string; times: number } {
    const names = new Map(calls.map(({ name, input }) => [digestOf([name, input]), name]));
    if ([...names.keys()].some((key) => !this.seen.has(key))) this.counts.clear();
    let most = { name: '', times: 0 };
    for (const [key, name] of names) {
      const times = (this.counts.get(key) ?? 0) + 1;
      this.seen.add(key);
      this.counts.set(key, times);
      if (times > most.times) most = { name, times };
    }
    return most;
  }
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64');
}
