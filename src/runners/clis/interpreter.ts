import type { AgentEvent } from '../../agent/protocol.ts';
import { headline } from '../../base/text.ts';
import type { AgentCliName } from '../../core/catalog/catalog.ts';
import type { Usage } from '../../core/report/spend.ts';
import type { Price } from '../../generated/formats.ts';
import { parseLine } from '../../platform/json-lines.ts';
import type { CliEvent, CliFailure, CliJob } from './agent-cli.ts';
import { AGENT_CLIS } from './known.ts';
import { type Stop, stopFor } from './stops.ts';
import { UsageCounter } from './usage-counter.ts';

export interface InterpreterJob extends CliJob {
  name: AgentCliName;
  prices: Record<string, Price>;
  /** The config's setting. If it is absent, the program's own report decides. */
  subscription?: boolean;
}

export interface Listener {
  env: NodeJS.ProcessEnv;
  folder: string;
  emit(event: AgentEvent): void;
  budgetStop(): Stop | undefined;
}

/** Translates one attempt's output into the built-in agent's events. */
export class Interpreter {
  answer = '';
  failure: CliFailure | undefined;
  /** Set once the program should be ended. */
  stop: Stop | undefined;
  readonly #job: InterpreterJob;
  readonly #listener: Listener;
  readonly #read: (line: never) => CliEvent[];
  readonly #usageCounter: UsageCounter;

  constructor(job: InterpreterJob, listener: Listener) {
    this.#job = job;
    this.#listener = listener;
    this.#read = AGENT_CLIS[job.name].reader(job, listener.env);
    this.#usageCounter = new UsageCounter(job.prices);
    this.#usageCounter.onSubscription = job.subscription === true;
  }

  take(line: string): void {
    for (const event of this.#parse(line)) this.#handle(event);
  }

  /** Ignores a line that it cannot read, so that a new version of the program does not fail the attempt. */
  #parse(line: string): CliEvent[] {
    try {
      const parsed = parseLine<never>(line);
      return parsed === undefined ? [] : this.#read(parsed);
    } catch {
      return [];
    }
  }

  #handle(event: CliEvent): void {
    const { emit, folder, budgetStop } = this.#listener;
    const { name, subscription } = this.#job;
    const spend = (usage: Usage | undefined): void => usage && emit({ type: 'usage', usage });
    if (event.type === 'activity') emit({ ...event, text: headline(event.text.replaceAll(`${folder}/`, '')) });
    else if (event.type === 'busy') emit(event);
    else if (event.type === 'used') spend(this.#usageCounter.call(event, AGENT_CLIS[name].givesTotal === true));
    else if (event.type === 'total') spend(this.#usageCounter.rest(event));
    else if (event.type === 'subscription') this.#usageCounter.onSubscription = subscription ?? true;
    else if (event.type === 'answer') this.answer = event.text;
    else if (event.type === 'continuing') {
      this.answer = '';
      this.stop ??= this.#usageCounter.isCharged ? budgetStop() : undefined;
    } else {
      this.failure = event;
      if (event.fatal) this.stop ??= stopFor(name, event, Date.now());
    }
  }
}
