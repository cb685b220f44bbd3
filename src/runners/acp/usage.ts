import type { PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk';
import { amount, type Tokens } from '../../core/report/prices.ts';
import type { Usage } from '../../core/report/spend.ts';
import { isFields } from '../../formats/values.ts';
import { isKnownCost, type UsageCounter } from '../clis/interpreter.ts';

const NO_TOKENS: Tokens = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };

/** Agents report a session's cost so far, a turn's tokens, each call's tokens, or nothing. This counts each once. */
export class UsageReader {
  readonly #counter: UsageCounter;
  readonly #model: string | undefined;
  readonly #spend: (usage: Usage) => void;
  #givesCost = false;
  #givesCalls = false;
  #givesTurns = false;

  constructor(counter: UsageCounter, model: string | undefined, spend: (usage: Usage) => void) {
    this.#counter = counter;
    this.#model = model;
    this.#spend = spend;
  }

  take(update: SessionUpdate): void {
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      // An agent's default model is seldom free.
      const isDoubtful = update.cost.amount === 0 && this.#model === undefined;
      if (isDoubtful || !isKnownCost(update.cost.amount, this.#model)) return;
      this.#givesCost = true;
      this.#report(this.#counter.rest({ type: 'total', tokens: NO_TOKENS, cost: update.cost.amount }));
    } else if (update.sessionUpdate === 'agent_message_chunk' && isFields(update._meta?.usage)) {
      this.#givesCalls = true;
      this.#count(update._meta.usage);
    }
  }

  /** The field is not in the stable protocol yet. */
  endTurn({ usage }: PromptResponse & { usage?: unknown }): void {
    if (this.#givesCalls || !isFields(usage)) return;
    this.#givesTurns = true;
    this.#count(usage);
  }

  /** Work of which the agent has reported nothing has an unknown cost, and must not look free. */
  finish(): void {
    if (this.#givesCost || this.#givesCalls || this.#givesTurns || this.#counter.onSubscription) return;
    this.#spend({ ...NO_TOKENS, cost_usd: null });
  }

  #count(given: Record<string, unknown>): void {
    const [input, output, total] = [amount(given.inputTokens), amount(given.outputTokens), amount(given.totalTokens)];
    const [read, written] = [amount(given.cachedReadTokens), amount(given.cachedWriteTokens)];
    // Only the total shows whether the cached tokens, or the thinking, are counted in the other figures already.
    const isCacheApart = total === 0 || total >= input + output + read + written;
    const fresh = isCacheApart ? input : amount(input - read - written);
    const tokens = {
      input_tokens: fresh,
      output_tokens: Math.max(output, total - fresh - read - written),
      cache_read_tokens: read,
      cache_write_tokens: written,
    };
    // An agent's own cost is whole even where its tokens are not, so they are not priced again.
    const pricing = this.#givesCost ? { cost: 0 } : { model: this.#model };
    this.#report(this.#counter.call({ type: 'used', tokens, ...pricing }, false));
  }

  #report(usage: Usage | undefined): void {
    if (usage) this.#spend({ ...usage, model: this.#model });
  }
}
