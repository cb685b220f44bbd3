import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { Message } from '@anthropic-ai/sdk/resources/messages';
import { messageOf } from '../base/problem.ts';
import { type Attempt, type Stop, timeoutMs } from './attempt.ts';
import type { Prompt } from './conversation.ts';
import type { UsageTracker } from './usage-tracker.ts';

/**
 * A model's failure comes back as a value. `late`: the attempt's time ran out during the call.
 * `garbled`: a tool call's input is no JSON object, so the reply can be neither run nor sent back.
 */
type Answer = { type: 'reply'; message: Message } | { type: 'late' } | { type: 'garbled' } | FatalError;

const HEARTBEAT_MS = 3000;
const LONGEST_CALL_SECONDS = 3600;
const LONGEST_BACKOFF_SECONDS = 60;
const MOST_WAITING_SECONDS = 600;
/** Consecutive tries. An endpoint that has answered before gets more than an address that may be wrong. */
const MOST_TRIES = { busy: 10, lost: 6, neverReached: 3 };

/** `full`: the prompt does not fit in the context window. `rejected`: this very request will never be accepted. */
type FatalError = Stop | { type: 'full' } | { type: 'rejected'; detail: string };

/** Worth another try: the API is `busy`, or the connection was `lost` or never made. */
type RetryableError = ({ type: 'busy' } | { type: 'lost' }) & { detail: string; retryAfter?: number };

const NO_KEY = setup(
  'There is no API key. Set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a local model, or choose another runner in .state/config.yaml.',
);

/** An error in the middle of a stream has a type and no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
};
// Only the message distinguishes these errors from any other 400.
const TOO_LONG = /(prompt|input) is too long|context.(window|length|size|limit)/i;
const ACCOUNT = /credit balance|usage limit|data retention|organization.*disabled/i;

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

function classifyError(error: unknown, model: string): FatalError | RetryableError {
  if (!(error instanceof APIError) || (!error.status && !error.error)) return { type: 'lost', detail: causeOf(error) };
  const status: number = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  const detail = error.apiMessage ?? error.message;
  if (status === 401) {
    return setup(`The API refused the key (401: ${detail}). Set ANTHROPIC_API_KEY to a valid key, and run again.`);
  }
  if (status === 403) {
    return setup(`The key may not use ${model} (403: ${detail}). Use another key, or change "models" in the config.`);
  }
  if (status === 404) {
    return setup(
      `The API has no model ${model} (404: ${detail}). Check "models" in the config, and any ANTHROPIC_BASE_URL, which must not end in /v1.`,
    );
  }
  if (status === 402 || (status === 400 && ACCOUNT.test(detail))) {
    return setup(
      `The account cannot use ${model} (${status}: ${detail}). Check its credit and settings, and run again.`,
    );
  }
  if (status === 413 || (status !== 429 && TOO_LONG.test(detail))) return { type: 'full' };
  if (status < 500 && ![408, 409, 429].includes(status)) return { type: 'rejected', detail };
  return { type: 'busy', detail, retryAfter: secondsIn(error.headers?.get('retry-after')) };
}

function unreachable(url: string, detail: string): Stop {
  const host = URL.canParse(url) ? new URL(url).host || url : url;
  return setup(`No answer from ${host} (${detail}). Check the network and ANTHROPIC_BASE_URL, and run again.`);
}

function setup(detail: string): Stop {
  return { type: 'stop', reason: 'setup', detail };
}

/** "Connection error" says less than the ECONNREFUSED beneath it. */
function causeOf(error: unknown): string {
  return (error instanceof Error && error.cause ? causeOf(error.cause) : '') || messageOf(error);
}

/** The header holds seconds or a date. */
function secondsIn(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? (Date.parse(header) - Date.now()) / 1000 : Number(header);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}
