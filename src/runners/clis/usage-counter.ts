import { costOf, type Tokens } from '../../core/report/prices.ts';
import { tokensOf, type Usage } from '../../core/report/spend.ts';
import type { Price } from '../../generated/formats.ts';
import type { CliEvent } from './agent-cli.ts';

const KINDS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens'] as const;

/** Converts an agent CLI's usage reports into `Usage`, and counts nothing twice. */
export class UsageCounter {
  /** On a subscription nobody pays per token, so costs are only notional. */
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

  /** Counts one model call. With `totalFollows`, a call with no known price is left for the program's total. */
  call({ model, cost, ...event }: Extract<CliEvent, { type: 'used' }>, totalFollows: boolean): Usage | undefined {
    const tokens = { ...event.tokens };
    for (const kind of KINDS) tokens[kind] = amount(tokens[kind]);
    const priced = this.#priced(model, tokens, typeof cost === 'number' ? amount(cost) : undefined);
    return priced === null && totalFollows ? undefined : this.#count(model, tokens, priced);
  }

  /** Counts the part of the program's total that the calls did not cover. */
  rest({ model, tokens, cost }: Extract<CliEvent, { type: 'total' }>): Usage | undefined {
    const more = { ...tokens };
    for (const kind of KINDS) more[kind] = amount(tokens[kind] - this.#tokens[kind]);
    return this.#count(model, more, this.#priced(model, more, amount((cost - this.#cost).toFixed(6))));
  }

  /** A price in the config overrides the program's reported cost, which overrides the built-in prices. */
  #priced(model: string | undefined, tokens: Tokens, reported: number | undefined): number | null {
    if (model === undefined) return reported ?? null;
    return reported === undefined || Object.hasOwn(this.#prices, model)
      ? costOf(model, tokens, this.#prices)
      : reported;
  }

  #count(model: string | undefined, tokens: Tokens, cost: number | null): Usage | undefined {
    for (const kind of KINDS) this.#tokens[kind] += tokens[kind];
    this.#cost += cost ?? 0;
    const usage = { model, ...tokens, cost_usd: cost };
    if (tokensOf(usage) === 0 && !cost) return undefined;
    return this.onSubscription ? { ...usage, cost_usd: 0, notional_usd: cost ?? undefined } : usage;
  }
}

/** Sanitises a figure from another program, because these sums are written to the overview and must keep it valid. */
function amount(figure: unknown): number {
  const number = Number(figure);
  return Number.isFinite(number) && number > 0 ? number : 0;
}
