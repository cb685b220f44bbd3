import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { Message } from '@anthropic-ai/sdk/resources/messages';
import { ANTHROPIC, type Server } from '../../catalog/providers.ts';
import { amount } from '../../core/report/prices.ts';
import { ApiFault, costIn, type ReportedCost, type Wire } from './wire.ts';

const CACHED = { cache_control: { type: 'ephemeral' } } as const;
/** The caller's signal and its `fetch` hold the deadlines. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Anthropic's Messages API. */
export function messagesWire(server: Server, fetch: typeof globalThis.fetch, env: NodeJS.ProcessEnv): Wire {
  // Given a credential, the SDK looks for no profile on disk. A local server needs none, and gets a placeholder.
  const client = new Anthropic({
    ...(server.keyVariable === 'ANTHROPIC_AUTH_TOKEN' ? { authToken: server.key } : { apiKey: server.key ?? 'no-key' }),
    baseURL: server.url,
    defaultHeaders: headersFor(server, env),
    fetch,
    timeout: LONGEST_TIMEOUT_MS,
    streamIdleTimeout: null,
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  return async ({ prompt: { system, ...prompt }, maxTokens, signal, onUsage }) => {
    const stream = client.messages.stream(
      { ...prompt, ...CACHED, system: [{ type: 'text', text: system, ...CACHED }], max_tokens: maxTokens },
      { signal },
    );
    let message: Message | undefined;
    let cost: number | undefined;
    let hasStopped = false;
    let characters = 0;
    stream.on('streamEvent', (event, snapshot) => {
      message = snapshot;
      hasStopped ||= event.type === 'message_stop';
      if (event.type === 'message_delta') cost = costIn(event.usage as ReportedCost);
      if (event.type === 'content_block_delta')
        characters += Object.values({ ...event.delta, type: '' }).join('').length;
      const { usage } = snapshot;
      const tokens = {
        input_tokens: amount(usage?.input_tokens),
        output_tokens: amount(usage?.output_tokens),
        cache_read_tokens: amount(usage?.cache_read_input_tokens),
        cache_write_tokens: amount(usage?.cache_creation_input_tokens),
      };
      onUsage({ tokens, cost, characters });
    });
    try {
      message = await stream.finalMessage();
    } catch (error) {
      // OpenRouter follows a whole message with `[DONE]`, on which the SDK throws.
      if (!hasStopped || !message) {
        if (error instanceof APIError && (error.status || error.error))
          throw new ApiFault(error.error ?? error.message, error.status, error.headers);
        if (!message || signal.aborted || !hasGarbledCall(message)) throw error;
      }
    }
    if (hasGarbledCall(message)) return 'garbled';
    const { content, stop_reason: stopReason, stop_details: details } = message;
    return { content, stopReason, explanation: details?.explanation ?? undefined };
  };
}

/** The SDK adds ANTHROPIC_CUSTOM_HEADERS by itself. They may hold a credential, which is not for another provider. */
function headersFor({ urlVariable }: Server, env: NodeJS.ProcessEnv): Record<string, string | null> {
  const workspace = env.ANTHROPIC_WORKSPACE_ID?.trim();
  if (urlVariable === ANTHROPIC.urlVariable) return workspace ? { 'anthropic-workspace-id': workspace } : {};
  const names = env.ANTHROPIC_CUSTOM_HEADERS?.match(/^[^:\n]+(?=:)/gm) ?? [];
  return Object.fromEntries(names.map((name) => [name.trim(), null]));
}

/** The SDK parses a tool's input lazily, and throws if it is invalid. It completes input that was only cut short. */
function hasGarbledCall({ content }: Message): boolean {
  try {
    return content.some((block) => block.type === 'tool_use' && block.input?.constructor !== Object);
  } catch {
    return true;
  }
}
