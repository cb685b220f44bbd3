import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { dollars } from '../core/report/spend.ts';

/** Every attempt of a run appends each call's cost to `file`, a number a line, and stops once they sum to `usd`. */
export interface Budget {
  usd: number;
  file: string;
}

export function addToBudget({ file }: Budget, cost: number): void {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${cost}\n`);
}

export function spentOf({ file }: Budget): number {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.reduce((sum, line) => sum + (Number(line) || 0), 0);
}

/** Returns the event that stops an agent, if the budget is spent. */
export function budgetStop(budget: Budget): { type: 'stop'; reason: 'budget'; detail: string } | undefined {
  const [spent, usd] = [spentOf(budget), budget.usd];
  if (spent < usd) return undefined;
  return {
    type: 'stop',
    reason: 'budget',
    detail: `The run has spent ${dollars({ cost_usd: spent })} of its ${dollars({ cost_usd: usd })} budget.`,
  };
}
