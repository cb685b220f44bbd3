import Anthropic from '@anthropic-ai/sdk';
import type { Message } from '@anthropic-ai/sdk/resources/messages';
import { type Attempt, type Stop, timeoutMs } from './attempt.ts';
import type { Prompt } from './conversation.ts';
import { classifyError, type FatalError, NO_KEY, type RetryableError, unreachable } from './model-errors.ts';
import type { UsageTracker } from './usage-tracker.ts';

/**
 * A model's failure comes back as a value. `late`: the attempt's time ran out during the call.
 * `garbled`: a tool call's input is no JSON object, so the reply can be neither run nor sent back.
 */
export type Answer = { type: 'reply'; message: Message } | { type: 'late' } | { type: 'garbled' } | FatalError;

const HEARTBEAT_MS = 3000;
const LONGEST_CALL_SECONDS = 3600;
const LONGEST_BACKOFF_SECONDS = 60;
const MOST_WAITING_SECONDS = 600;
/** Consecutive tries. An endpoint that has answered before gets more than an address that may be wrong. */
const MOST_TRIES = { busy: 10, lost: 6, neverReached: 3 };

export class Model {
  private readonly attempt: Attempt;
  private readonly usage: UsageTracker;
  private readonly client: Anthropic | undefined;
  private waited = 0;
  private reached = false;

  constructor(attempt: Attempt, usage: UsageTracker) {
    this.attempt = attempt;
    this.usage = usage;
    this.client = clientFor(attempt.env);
  }

  /** Calls the model if the budget allows, and retries temporary errors. */
  async ask(prompt: Prompt): Promise<Answer> {
    if (!this.client) return NO_KEY;
    for (let tries = 1; ; tries++) {
      const answer = this.usage.budgetStop() ?? (await this.call(this.client, prompt));
      if (answer.type !== 'busy' && answer.type !== 'lost') return answer;
      const stop = await this.wait(answer, tries, this.client.baseURL);
      if (stop) return stop;
    }
  }

  private async call(client: Anthropic, { system, ...prompt }: Prompt): Promise<Answer | RetryableError> {
    const signal = AbortSignal.timeout(timeoutMs(this.attempt, LONGEST_CALL_SECONDS));
    const cache_control = { type: 'ephemeral' } as const;
    // A local model's whole window may be smaller than what Claude can write in one reply.
    const max_tokens = prompt.model.includes('claude') ? 32_000 : 8192;
    // A model may think for minutes and send nothing. The SDK ends a stream that has really gone silent.
    const heartbeat = setInterval(() => this.attempt.emit({ type: 'activity', text: 'thinking' }), HEARTBEAT_MS);
    let begun: Message | undefined;
    try {
      const stream = client.messages.stream(
        { ...prompt, system: [{ type: 'text', text: system, cache_control }], cache_control, max_tokens },
        { signal },
      );
      stream.on('streamEvent', (_event, snapshot) => {
        begun = snapshot;
        this.reached = true;
      });
      const message = await stream.finalMessage();
      return hasGarbledCall(message) ? { type: 'garbled' } : { type: 'reply', message };
    } catch (error) {
      if (signal.aborted) return { type: 'late' };
      const failure = classifyError(error, prompt.model);
      return failure.type === 'lost' && begun && hasGarbledCall(begun) ? { type: 'garbled' } : failure;
    } finally {
      clearInterval(heartbeat);
      // A stream that broke is paid for too.
      if (begun) this.usage.record(begun.usage);
    }
  }

  /** Waits before the next try, or says why there will be none. */
  private async wait(failure: RetryableError, tries: number, url: string): Promise<Stop | undefined> {
    const { attempt } = this;
    const backoff = Math.min(LONGEST_BACKOFF_SECONDS, 2 ** (tries - 1)) * (0.75 + Math.random() / 4);
    const seconds = failure.retryAfter ?? backoff;
    // Waiting must leave time for the work, or a rate limit would end as the task's failure.
    const waitBudget = Math.min(MOST_WAITING_SECONDS, attempt.job.limits.seconds / 3) - this.waited;
    const most = failure.type === 'lost' && !this.reached ? MOST_TRIES.neverReached : MOST_TRIES[failure.type];
    if (tries >= most || seconds > Math.min(waitBudget, attempt.secondsLeft())) {
      if (failure.type === 'lost' && (tries >= most || !this.reached)) return unreachable(url, failure.detail);
      const detail = `The API is rate-limited or overloaded: ${failure.detail}`;
      return { type: 'stop', reason: 'limit', detail, retryAfterSeconds: Math.ceil(seconds) };
    }
    attempt.emit({ type: 'busy', busy: true, reason: 'rate_limit' });
    attempt.emit({ type: 'activity', text: `waiting ${Math.ceil(seconds)} s: ${failure.detail}` });
    await attempt.sleep(seconds);
    attempt.emit({ type: 'busy', busy: false, reason: 'rate_limit' });
    this.waited += seconds;
    return undefined;
  }
}

/** The SDK parses a tool's input lazily, and throws if it is invalid. It completes input that was only cut short. */
function hasGarbledCall({ content }: Message): boolean {
  try {
    return content.some((block) => block.type === 'tool_use' && block.input?.constructor !== Object);
  } catch {
    return true;
  }
}

/** Given a credential, the SDK looks for no profile on disk. A local server needs none, and gets a placeholder. */
function clientFor(env: NodeJS.ProcessEnv): Anthropic | undefined {
  const [key, token, url] = [env.ANTHROPIC_API_KEY, env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_BASE_URL].map((value) =>
    value?.trim(),
  );
  if (!key && !token && !url) return undefined;
  return new Anthropic({
    ...(token && !key ? { authToken: token } : { apiKey: key || 'no-key' }),
    baseURL: url || null,
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
}
