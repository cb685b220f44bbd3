import { TaskbusError } from '../../base/problem.ts';
import { ANTHROPIC, addressSetting, type Server, serverOf } from '../../catalog/providers.ts';
import { isHostedModel } from '../../core/report/prices.ts';
import { fetchFor } from '../../platform/network/fetch.ts';
import { isNearby } from '../../platform/network/hosts.ts';
import { type Attempt, type Stop, timeoutMs } from '../attempt.ts';
import type { Prompt } from '../conversation.ts';
import type { UsageTracker } from '../usage-tracker.ts';
import { contextSize } from './context-size.ts';
import { ContextWindow, tokensUsed } from './context-window.ts';
import { classify, type FinalFault, type PassingFault, setup } from './faults.ts';
import type { Reply, Used, Wire } from './wire.ts';

/** A model's failure comes back as a value. `late`: the attempt's time ran out during the call. */
type Answer = { type: 'reply'; reply: Reply } | { type: 'late' } | FinalFault;

const HEARTBEAT_MS = 3000;
const LONGEST_CALL_SECONDS = 3600;
const LONGEST_SILENCE_MS = 300_000;
const LONGEST_BACKOFF_SECONDS = 60;
const MOST_WAITING_SECONDS = 600;
const REPLY_LIMIT = /max_(completion_|output_)?tokens/;
const SHORTEST_REPLY_LIMIT = 2048;
/** Consecutive tries. An endpoint that has answered before gets more than an address that may be wrong. */
const MOST_TRIES = { busy: 10, lost: 6, neverReached: 3 };

/** Calls a tier's model, in whichever format its server speaks. */
export class Model {
  readonly window = new ContextWindow();
  /** The server has accepted a request of this attempt. */
  hasAnswered = false;
  /** A hosted server that sends nothing for this long has gone. A local one may still be reading the prompt. */
  readonly longestSilenceMs: number | undefined;
  private readonly attempt: Attempt;
  private readonly usage: UsageTracker;
  private readonly server: Server;
  /** It runs on the user's own hardware, as far as its address and its name show. */
  readonly isLocal: boolean;
  /** A local model's whole window may be smaller than what a hosted one can think and write in one reply. */
  private longestReply: number;
  private wire: Wire | undefined;
  private waited = 0;
  private reached = false;

  constructor(attempt: Attempt, usage: UsageTracker) {
    this.attempt = attempt;
    this.usage = usage;
    this.server = serverOf(attempt.job.provider ?? ANTHROPIC, attempt.env);
    this.isLocal = this.server.isFree === true || (isNearby(this.server.url) && !isHostedModel(attempt.job.model));
    this.longestReply = /claude|gpt-[5-9]|gemini/.test(attempt.job.model) ? 32_000 : 8192;
    this.longestSilenceMs = this.isLocal ? undefined : LONGEST_SILENCE_MS;
  }

  async findContextSize(): Promise<void> {
    this.window.tokens ??= await contextSize(this.server, this.attempt.job.model, this.attempt.env);
  }

  /** Calls the model if the budget and its context allow, and retries temporary errors. */
  async ask(prompt: Prompt): Promise<Answer> {
    const wire = this.wire ?? (await this.connect());
    if (typeof wire !== 'function') return wire;
    this.wire = wire;
    const maxTokens = this.window.roomAfter(prompt, this.longestReply);
    if (maxTokens === undefined) return { type: 'full' };
    for (let tries = 1; ; tries++) {
      const answer = this.usage.budgetStop() ?? (await this.call(wire, prompt, maxTokens));
      if (answer.type === 'full' && answer.contextTokens && answer.contextTokens !== this.window.tokens) {
        this.window.tokens = answer.contextTokens;
        // Some servers refuse a prompt that fits, because the longest reply would not.
        if ((this.window.roomAfter(prompt, maxTokens) ?? maxTokens) < maxTokens) return this.ask(prompt);
      }
      // No server lists a model's longest reply in a common form, and a refusal is free.
      if (answer.type === 'rejected' && REPLY_LIMIT.test(answer.detail) && maxTokens > SHORTEST_REPLY_LIMIT) {
        this.longestReply = Math.max(SHORTEST_REPLY_LIMIT, Math.floor(maxTokens / 2));
        return this.ask(prompt);
      }
      if (answer.type !== 'busy' && answer.type !== 'lost') return answer;
      const stop = await this.wait(answer, tries);
      if (stop) return stop;
    }
  }

  /** Loads only the format that is needed. */
  private async connect(): Promise<Wire | Stop> {
    const { server, attempt } = this;
    if (server.needsKey && !server.key)
      return setup(
        `There is no API key. Set ${server.keyVariable}, or choose another provider or runner in .state/config.yaml.`,
      );
    if (!/^https?:/.test(server.url) || !URL.canParse(server.url))
      return setup(`${addressSetting(server)} is not an address. Write it as http://HOST:PORT or https://HOST.`);
    try {
      const fetch = fetchFor(server.url, attempt.env, this.longestSilenceMs);
      if (server.api === 'openai') return (await import('./chat-wire.ts')).chatWire(server, fetch);
      return (await import('./messages-wire.ts')).messagesWire(server, fetch, attempt.env);
    } catch (error) {
      if (!(error instanceof TaskbusError)) throw error;
      return setup(error.message);
    }
  }

  private async call(wire: Wire, prompt: Prompt, maxTokens: number): Promise<Answer | PassingFault> {
    const signal = AbortSignal.timeout(timeoutMs(this.attempt, LONGEST_CALL_SECONDS));
    // A model may think for minutes and send nothing.
    const heartbeat = setInterval(() => this.attempt.emit({ type: 'activity', text: 'thinking' }), HEARTBEAT_MS);
    let used: Used | undefined;
    let reply: Reply | 'garbled' | undefined;
    const onUsage = (soFar: Used): void => {
      used = soFar;
      this.reached = true;
    };
    try {
      reply = await wire({ prompt, maxTokens, signal, onUsage });
    } catch (error) {
      return signal.aborted ? { type: 'late' } : classify(error, this.server, prompt.model);
    } finally {
      clearInterval(heartbeat);
      // A stream that broke is paid for too.
      if (used) {
        // Ollama and vLLM are also sold by the token, at a public address.
        const isOwn = this.isLocal && isNearby(this.server.url);
        const cost = used.cost ?? (isOwn && this.server.isFree ? 0 : undefined);
        this.usage.record(tokensUsed(prompt, used, reply === undefined), cost, isOwn);
      }
    }
    // Ollama tells the size only of a model that it has loaded.
    if (!this.hasAnswered) await this.findContextSize();
    this.hasAnswered = true;
    if (used?.tokens && this.window.wasCut(prompt, used.tokens, this.isLocal)) return { type: 'full' };
    return reply === 'garbled' ? { type: 'garbled' } : { type: 'reply', reply };
  }

  /** Waits before the next try, or says why there will be none. */
  private async wait(fault: PassingFault, tries: number): Promise<Stop | undefined> {
    const { attempt, server } = this;
    const backoff = Math.min(LONGEST_BACKOFF_SECONDS, 2 ** (tries - 1)) * (0.75 + Math.random() / 4);
    // A server that asks for no wait is believed once, or an outage would use up every try at once.
    const seconds = fault.retryAfter || (fault.retryAfter === 0 && tries === 1 ? 0 : backoff);
    // Waiting must leave time for the work, or a rate limit would end as the task's failure.
    const waitBudget = Math.min(MOST_WAITING_SECONDS, attempt.job.limits.seconds / 3) - this.waited;
    const mayBeWrong = fault.type === 'lost' && !this.reached;
    const most = MOST_TRIES[mayBeWrong ? 'neverReached' : fault.type];
    if (tries >= most || seconds > Math.min(waitBudget, attempt.secondsLeft())) {
      const noAnswer = `No answer from ${new URL(server.url).host} (${fault.detail}).`;
      const check = this.isLocal ? 'Start the server, check' : 'Check the network, any HTTPS_PROXY and';
      if (mayBeWrong) return setup(`${noAnswer} ${check} ${addressSetting(server)}, and run again.`);
      const detail = fault.type === 'lost' ? noAnswer : `The API is rate-limited or overloaded: ${fault.detail}`;
      return { type: 'stop', reason: 'limit', detail, retryAfterSeconds: Math.ceil(seconds) };
    }
    attempt.emit({ type: 'busy', busy: true, reason: 'rate_limit' });
    attempt.emit({ type: 'activity', text: `waiting ${Math.ceil(seconds)} s: ${fault.detail}` });
    await attempt.sleep(seconds);
    attempt.emit({ type: 'busy', busy: false, reason: 'rate_limit' });
    this.waited += seconds;
    return undefined;
  }
}
