/** What one model call, or one attempt's calls to one model, used. */
export interface Usage {
  model?: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  /** Null when the model's price is unknown, which is never shown as zero. */
  cost_usd: number | null;
  /** What it would have cost, had a subscription not covered it. No budget is charged with this. */
  notional_usd?: number;
}

export function tokensOf(usage: Usage): number {
  return usage.input_tokens + usage.output_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}
