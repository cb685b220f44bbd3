import type { Price } from '../../generated/formats.ts';
import type { Usage } from './spend.ts';

export type Tokens = Omit<Usage, 'model' | 'cost_usd'>;

interface ListPrice extends Price {
  /** A call whose prompt has more than `over` tokens costs `times` as much. */
  longPrompt?: { over: number; times: number };
}

/** US dollars per million tokens. */
const PRICES: Record<string, ListPrice> = {
  'claude-haiku-5-5': {
    input: 0.1,
    output: 0.5,
    cache_read: 0.01,
    cache_write: 0.125,
    longPrompt: { over: 100_000, times: 5 },
  },
  'claude-sonnet-5-6': { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5 },
  'claude-opus-5-6': { input: 4, output: 20, cache_read: 0.2, cache_write: 5 },
  'claude-fable-5-2': { input: 8, output: 40, cache_read: 0.2, cache_write: 10 },
};

/** What one call cost in US dollars, or null if the model's price is unknown. */
export function costOf(model: string, tokens: Tokens, overrides: Record<string, Price> = {}): number | null {
  const table: Record<string, ListPrice> = Object.hasOwn(overrides, model) ? overrides : PRICES;
  const price = Object.hasOwn(table, model) ? table[model] : undefined;
  if (!price) return null;
  const { input, output, cache_read = input * 0.1, cache_write = input * 1.25, longPrompt } = price;
  const prompt = tokens.input_tokens + tokens.cache_read_tokens + tokens.cache_write_tokens;
  const millionths =
    tokens.input_tokens * input +
    tokens.output_tokens * output +
    tokens.cache_read_tokens * cache_read +
    tokens.cache_write_tokens * cache_write;
  return (millionths * (longPrompt && prompt > longPrompt.over ? longPrompt.times : 1)) / 1e6;
}
