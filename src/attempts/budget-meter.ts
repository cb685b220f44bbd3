import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Spend } from '../core/report/run-event.ts';
import { addSpend, noSpend, type Usage } from '../core/report/spend.ts';
import type { Budget } from '../platform/budget-file.ts';
import { discard } from '../platform/files.ts';

/** What a run has spent so far, call by call, against its budget. */
export class BudgetMeter {
  readonly spend: Spend = noSpend();
  /** Running agents add their calls to `file` and read its sum, so that the budget holds across them. */
  readonly budget: Budget;
  readonly #notice: (text: string) => void;
  readonly #unpriced = new Set<string | undefined>();
  #isUsedUp = false;

  constructor(budget: Budget, notice: (text: string) => void) {
    this.budget = budget;
    this.#notice = notice;
    mkdirSync(dirname(budget.file), { recursive: true });
  }

  get spentUsd(): number {
    return this.#isUsedUp ? Math.max(this.budget.usd, this.spend.cost_usd) : this.spend.cost_usd;
  }

  /** `inFile`: the agent has added the call to this run's file itself. */
  count(usage: Usage, inFile: boolean): void {
    addSpend(this.spend, usage);
    if (!inFile && usage.cost_usd) appendFileSync(this.budget.file, `${usage.cost_usd}\n`);
    if (usage.cost_usd !== null || this.#unpriced.has(usage.model)) return;
    this.#unpriced.add(usage.model);
    this.#notice(
      usage.model === undefined
        ? 'A runner names neither its model nor its cost, so the budget does not limit it. For an agent CLI, set "subscription: true" or "models" under agent_clis.<runner> in .state/config.yaml.'
        : `The price of ${usage.model} is unknown, so the budget does not limit it. Give it under "prices" in .state/config.yaml.`,
    );
  }

  /** An agent found the budget spent, by calls that this process may not have read yet. */
  useUp(): void {
    this.#isUsedUp = true;
  }

  dispose(): void {
    discard(this.budget.file);
  }
}
