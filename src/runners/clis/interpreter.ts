import { relative, resolve } from 'node:path';
import type { AgentEvent } from '../../agent/protocol.ts';
import { editMatcher } from '../../base/globs.ts';
import { headline, someOf } from '../../base/text.ts';
import type { AgentCliName } from '../../core/catalog/catalog.ts';
import { amount, assumedCost, costOf, isHostedModel, type Tokens } from '../../core/report/prices.ts';
import { tokensOf, type Usage } from '../../core/report/spend.ts';
import type { Price } from '../../generated/formats.ts';
import { parseLine } from '../../platform/json-lines.ts';
import { withSlashes } from '../../platform/system.ts';
import type { CliEvent, CliFailure, CliJob } from './agent-cli.ts';
import { AGENT_CLIS } from './known.ts';
import { type Stop, stopFor } from './stops.ts';

export interface InterpreterJob extends CliJob {
  name: AgentCliName;
  prices: Record<string, Price>;
  /** The config's setting. If it is absent, the program's own report decides. */
  subscription?: boolean;
}

/** A program's session, and what has been counted of its usage. */
export interface Session {
  id: string;
  tokens: Tokens;
  cost: number;
}

export interface Listener {
  env: NodeJS.ProcessEnv;
  folder: string;
  emit(event: AgentEvent): void;
  budgetStop(): Stop | undefined;
  /** Called once the model has replied, since a session is not worth resuming before, and at each later change. */
  onSession?(session: Session): void;
}

const KINDS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens'] as const;

/** Translates one attempt's output into the built-in agent's events. */
export class Interpreter {
  answer = '';
  failure: CliFailure | undefined;
  /** Set once the program should be ended. */
  stop: Stop | undefined;
  hasReplied = false;
  #sessionId: string | undefined;
  readonly #job: InterpreterJob;
  readonly #listener: Listener;
  readonly #read: (line: never) => CliEvent[];
  readonly #usageCounter: UsageCounter;

  constructor(job: InterpreterJob, listener: Listener, resumed?: Session) {
    this.#job = job;
    this.#listener = listener;
    this.#read = AGENT_CLIS[job.name].reader(job, listener.env);
    this.#usageCounter = new UsageCounter(
      job.prices,
      AGENT_CLIS[job.name].resumes === 'cumulative' ? resumed : undefined,
    );
    this.#usageCounter.onSubscription = job.subscription === true;
  }

  take(line: string): void {
    for (const event of this.#parse(line)) {
      this.#handle(event);
      const isReply =
        event.type === 'answer' || event.type === 'used' || (event.type === 'activity' && event.isCall === true);
      const isNews = isReply ? !this.hasReplied || event.type === 'used' : event.type === 'total' && this.hasReplied;
      this.hasReplied ||= isReply;
      if (isNews && this.#sessionId) this.#listener.onSession?.({ id: this.#sessionId, ...this.#usageCounter.counted });
    }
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
    else if (event.type === 'billing') this.#usageCounter.onSubscription = event.isCovered && subscription !== false;
    else if (event.type === 'denied') this.#tellOfDenials(event.files);
    else if (event.type === 'session') this.#sessionId = event.id;
    else if (event.type === 'answer') this.answer = event.text;
    else if (event.type === 'continuing') {
      this.answer = '';
      this.stop ??= this.#usageCounter.isCharged ? budgetStop() : undefined;
    } else {
      this.failure = event;
      if (event.fatal) this.stop ??= stopFor(name, event, Date.now());
    }
  }

  /** The program has rules of its own. A file that the mode forbids too is no news. */
  #tellOfDenials(files: string[]): void {
    const { emit, folder } = this.#listener;
    const paths = files.map((file) => withSlashes(relative(folder, resolve(folder, file))));
    const allowed = [...new Set(paths)].filter((path) => !path.startsWith('../')).filter(editMatcher(this.#job.edit));
    if (allowed.length === 0) return;
    const text = `${AGENT_CLIS[this.#job.name].title} refused to write ${someOf(allowed)}, which its own rules protect. Make that change yourself, or give the task another runner.`;
    emit({ type: 'notice', text });
  }
}

/** Converts an agent CLI's usage reports into `Usage`, and counts nothing twice. */
export class UsageCounter {
  /** On a subscription nobody pays per token, so costs are only notional. */
  onSubscription = false;
  readonly #prices: Record<string, Price>;
  readonly #tokens: Tokens = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
  #cost = 0;
  #hasUnpriced = false;

  constructor(prices: Record<string, Price>, before?: Omit<Session, 'id'>) {
    this.#prices = prices;
    Object.assign(this.#tokens, before?.tokens);
    this.#cost = before?.cost ?? 0;
  }

  get counted(): Omit<Session, 'id'> {
    return { tokens: this.#tokens, cost: this.#cost };
  }

  get isCharged(): boolean {
    return (this.#cost > 0 || this.#hasUnpriced) && !this.onSubscription;
  }

  /** Counts one model call. With `totalFollows`, a call with no known price is left for the program's total. */
  call({ model, cost, ...event }: Extract<CliEvent, { type: 'used' }>, totalFollows: boolean): Usage | undefined {
    const tokens = { ...event.tokens };
    for (const kind of KINDS) tokens[kind] = amount(tokens[kind]);
    const priced = this.#priced(model, tokens, isKnownCost(cost, model) ? amount(cost) : undefined);
    return priced === null && totalFollows ? undefined : this.#count(model, tokens, priced);
  }

  /** Counts the part of the program's total that the calls did not cover. */
  rest({ model, tokens, cost }: Extract<CliEvent, { type: 'total' }>): Usage | undefined {
    const more = { ...tokens };
    for (const kind of KINDS) more[kind] = amount(tokens[kind] - this.#tokens[kind]);
    return this.#count(
      model,
      more,
      this.#priced(model, more, cost === undefined ? undefined : amount((cost - this.#cost).toFixed(6))),
    );
  }

  #priced(model: string | undefined, tokens: Tokens, reported: number | undefined): number | null {
    return model === undefined ? (reported ?? null) : costOf(model, tokens, this.#prices, reported);
  }

  #count(model: string | undefined, tokens: Tokens, cost: number | null): Usage | undefined {
    for (const kind of KINDS) this.#tokens[kind] += tokens[kind];
    this.#cost += cost ?? 0;
    const usage = { model, ...tokens, cost_usd: cost };
    if (tokensOf(usage) === 0 && !cost) return undefined;
    if (this.onSubscription) return { ...usage, cost_usd: 0, notional_usd: cost ?? undefined };
    this.#hasUnpriced ||= cost === null;
    return cost === null ? { ...usage, assumed_usd: assumedCost(tokens) } : usage;
  }
}

/** A program may report 0 for a model whose price it lacks, so that is not believed of one that is only sold. */
export function isKnownCost(cost: unknown, model = ''): boolean {
  return typeof cost === 'number' && (cost > 0 || !isHostedModel(model));
}
