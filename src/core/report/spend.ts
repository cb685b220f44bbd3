import type { Spend, SpendReport } from './run-event.ts';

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

export function noSpend(): Spend {
  return { cost_usd: 0, unknown_cost: false, tokens: 0 };
}

export function emptySpendReport(): SpendReport {
  return { ...noSpend(), by_task: {}, by_mode: {}, by_model: {} };
}

export function addSpend(spend: Spend, usage: Usage): void {
  spend.cost_usd = Number((spend.cost_usd + (usage.cost_usd ?? 0)).toFixed(6));
  spend.unknown_cost ||= usage.cost_usd === null;
  spend.tokens += tokensOf(usage);
  Object.assign(spend, notionalSum(spend, usage));
}

/** Empty unless a subscription covered something. */
export function notionalSum(...parts: Pick<Spend, 'notional_usd'>[]): Pick<Spend, 'notional_usd'> {
  const sum = parts.reduce((usd, part) => usd + (part.notional_usd ?? 0), 0);
  return sum > 0 ? { notional_usd: Number(sum.toFixed(6)) } : {};
}

export function addToReport(
  report: SpendReport,
  { taskId, mode, usage }: { taskId?: string; mode: string; usage: Usage },
): void {
  addSpend(report, usage);
  const shares = [
    [report.by_task, taskId],
    [report.by_mode, mode],
    [report.by_model, usage.model],
  ] as const;
  for (const [table, key] of shares) {
    if (key === undefined) continue;
    const share = (Object.hasOwn(table, key) ? table[key] : undefined) ?? noSpend();
    addSpend(share, usage);
    Object.defineProperty(table, key, { value: share, enumerable: true, writable: true, configurable: true });
  }
}

/** One entry a model. */
export function sumByModel(calls: readonly Usage[]): Usage[] {
  const sums = new Map<string | undefined, Usage>();
  for (const call of calls) {
    const sum = sums.get(call.model);
    sums.set(
      call.model,
      !sum
        ? call
        : {
            model: call.model,
            input_tokens: sum.input_tokens + call.input_tokens,
            output_tokens: sum.output_tokens + call.output_tokens,
            cache_read_tokens: sum.cache_read_tokens + call.cache_read_tokens,
            cache_write_tokens: sum.cache_write_tokens + call.cache_write_tokens,
            cost_usd: sum.cost_usd === null || call.cost_usd === null ? null : sum.cost_usd + call.cost_usd,
            ...notionalSum(sum, call),
          },
    );
  }
  return [...sums.values()];
}

export function dollars(spend: Pick<Spend, 'cost_usd'> & Partial<Spend>): string {
  const { cost_usd: cost, unknown_cost: unknown, notional_usd: notional } = spend;
  const known = `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`;
  const covered = notional ? ` (${dollars({ cost_usd: notional })} on a subscription)` : '';
  if (!unknown) return known + covered;
  return (cost === 0 ? 'cost unknown' : `${known} + unknown`) + covered;
}
