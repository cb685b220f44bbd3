import type { AgentEvent } from '../../agent/protocol.ts';
import { headline } from '../../base/text.ts';
import type { AgentCliName } from '../../core/catalog/catalog.ts';
import type { Usage } from '../../core/report/spend.ts';
import type { Price } from '../../generated/formats.ts';
import { parseLine } from '../../platform/json-lines.ts';
import type { CliFailure, CliJob, Said } from './agent-cli.ts';
import { AGENT_CLIS } from './known.ts';
import { type Stop, stopFor } from './stops.ts';
import { Tally } from './tally.ts';

export interface Reading extends CliJob {
  name: AgentCliName;
  prices: Record<string, Price>;
  /** From the config. Absent, the program's own word counts. */
  subscription?: boolean;
}

export interface Listener {
  env: NodeJS.ProcessEnv;
  folder: string;
  emit(event: AgentEvent): void;
  budgetStop(): Stop | undefined;
}

/** Follows one attempt's output, and tells it as the built-in agent's events. */
export class Interpreter {
  answer = '';
  failure: CliFailure | undefined;
  /** Set once the program should be ended. */
  stop: Stop | undefined;
  readonly #job: Reading;
  readonly #listener: Listener;
  readonly #read: (line: never) => Said[];
  readonly #tally: Tally;

  constructor(job: Reading, listener: Listener) {
    this.#job = job;
    this.#listener = listener;
    this.#read = AGENT_CLIS[job.name].reader(job, listener.env);
    this.#tally = new Tally(job.prices);
    this.#tally.onSubscription = job.subscription === true;
  }

  take(line: string): void {
    for (const said of this.#saidBy(line)) this.#hear(said);
  }

  /** A line in a shape that a later version brings must not cost the attempt. */
  #saidBy(line: string): Said[] {
    try {
      const parsed = parseLine<never>(line);
      return parsed === undefined ? [] : this.#read(parsed);
    } catch {
      return [];
    }
  }

  #hear(said: Said): void {
    const { emit, folder, budgetStop } = this.#listener;
    const { name, subscription } = this.#job;
    const spend = (usage: Usage | undefined): void => usage && emit({ type: 'usage', usage });
    if (said.type === 'activity') emit({ ...said, text: headline(said.text.replaceAll(`${folder}/`, '')) });
    else if (said.type === 'busy') emit(said);
    else if (said.type === 'used') spend(this.#tally.call(said, AGENT_CLIS[name].givesTotal === true));
    else if (said.type === 'total') spend(this.#tally.rest(said));
    else if (said.type === 'subscription') this.#tally.onSubscription = subscription ?? true;
    else if (said.type === 'answer') this.answer = said.text;
    else if (said.type === 'continuing') {
      this.answer = '';
      this.stop ??= this.#tally.isCharged ? budgetStop() : undefined;
    } else {
      this.failure = said;
      if (said.hopeless) this.stop ??= stopFor(name, said, Date.now());
    }
  }
}
