import { costOf, type Tokens } from '../../core/report/prices.ts';
import { tokensOf, type Usage } from '../../core/report/spend.ts';
import type { Price } from '../../generated/formats.ts';
import type { Said } from './agent-cli.ts';

const KINDS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens'] as const;

/** Turns what an agent CLI says that it used into usage, counting nothing twice. */
export class Tally {
  /** Nobody pays by the token, so a cost is only notional. */
  onSubscription = false;
  readonly #prices: Record<string, Price>;
  readonly #tokens: Tokens = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
  #cost = 0;

  constructor(prices: Record<string, Price>) {
    this.#prices = prices;
  }

  get isCharged(): boolean {
    return this.#cost > 0 && !this.onSubscription;
  }

  /** `totalFollows`: a call with no known price is left for the program's own total. */
  call({ model, cost, ...said }: Extract<Said, { type: 'used' }>, totalFollows: boolean): Usage | undefined {
    const tokens = { ...said.tokens };
    for (const kind of KINDS) tokens[kind] = amount(tokens[kind]);
    const priced = this.#priced(model, tokens, typeof cost === 'number' ? amount(cost) : undefined);
    return priced === null && totalFollows ? undefined : this.#count(model, tokens, priced);
  }

  /** What the total holds beyond the calls. */
  rest({ model, tokens, cost }: Extract<Said, { type: 'total' }>): Usage | undefined {
    const more = { ...tokens };
    for (const kind of KINDS) more[kind] = amount(tokens[kind] - this.#tokens[kind]);
    return this.#count(model, more, this.#priced(model, more, amount((cost - this.#cost).toFixed(6))));
  }

  /** A price in the config outranks the program's own reckoning, which outranks the built-in prices. */
  #priced(model: string | undefined, tokens: Tokens, reckoned: number | undefined): number | null {
    if (model === undefined) return reckoned ?? null;
    return reckoned === undefined || Object.hasOwn(this.#prices, model)
      ? costOf(model, tokens, this.#prices)
      : reckoned;
  }

  #count(model: string | undefined, tokens: Tokens, cost: number | null): Usage | undefined {
    for (const kind of KINDS) this.#tokens[kind] += tokens[kind];
    this.#cost += cost ?? 0;
    const usage = { model, ...tokens, cost_usd: cost };
    if (tokensOf(usage) === 0 && !cost) return undefined;
    return this.onSubscription ? { ...usage, cost_usd: 0, notional_usd: cost ?? undefined } : usage;
  }
}

/** These sums end up in the overview, which no odd figure from another program may make invalid. */
function amount(figure: unknown): number {
  const number = Number(figure);
  return Number.isFinite(number) && number > 0 ? number : 0;
}
