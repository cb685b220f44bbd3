import type { ContentBlock } from '@anthropic-ai/sdk/resources/messages';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Server } from '../../catalog/providers.ts';
import { amount } from '../../core/report/prices.ts';
import { chatRequest } from './chat-request.ts';
import { ApiFault, type Call, callBlock, costIn, type Reply, type ReportedCost, type Used, type Wire } from './wire.ts';

interface Delta {
  /** Some servers send a list of parts. */
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  /** OpenRouter's and Ollama's name for it. They do not want it back. */
  reasoning?: string | null;
  reasoning_details?: object[] | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: unknown } }[] | null;
}

interface ChatUsage extends ReportedCost {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
}

interface Chunk {
  error?: unknown;
  /** `message` is the whole reply, from a server that does not stream. */
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[];
  usage?: ChatUsage | null;
}

type Counted = Omit<Used, 'characters'>;

const STOP_REASONS: Record<string, string> = { length: 'max_tokens', content_filter: 'refusal' };

/** OpenAI's Chat Completions API, which most other servers copy. */
export function chatWire({ url, key }: Server, fetch: typeof globalThis.fetch): Wire {
  // OpenAI's newer models refuse the old name of the limit, and some other servers know only that one.
  let limit = new URL(url).hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';
  const send = async (call: Call): Promise<Response> => {
    const response = await fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ ...chatRequest(call.prompt), [limit]: call.maxTokens }),
      signal: call.signal,
    });
    if (response.ok) return response;
    const text = await response.text();
    const fault = new ApiFault(parsed(text) ?? text, response.status, response.headers);
    if (fault.param !== 'max_tokens' || limit !== 'max_tokens' || !fault.codes.includes('unsupported_parameter'))
      throw fault;
    limit = 'max_completion_tokens';
    return send(call);
  };
  return async (call) => {
    const reply = new ChatReply();
    let counted: Counted = {};
    for await (const data of piecesOf(await send(call))) {
      if (data === '[DONE]') return reply.finished();
      const chunk = parsed(data) as Chunk | undefined;
      if (!chunk) throw new Error('what it sent is not a chat completion');
      if (chunk.error) throw new ApiFault(chunk);
      if (chunk.usage) counted = countedIn(chunk.usage);
      reply.add(chunk);
      call.onUsage({ ...counted, characters: reply.characters });
    }
    if (!reply.hasEnded) throw new Error('the reply broke off');
    return reply.finished();
  };
}

async function* piecesOf(response: Response): AsyncIterable<string> {
  if (!response.body || !response.headers.get('content-type')?.includes('event-stream'))
    return yield await response.text();
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) if (data.trim()) yield data.trim();
}

/** Joins the pieces of one reply. */
class ChatReply {
  characters = 0;
  #text = '';
  #refusal = '';
  #finishReason: string | undefined;
  readonly #reasoning: { reasoning_content?: string; reasoning_details?: object[] } = {};
  readonly #calls: { index?: number; id?: string; name: string; json: string }[] = [];

  get hasEnded(): boolean {
    return this.#finishReason !== undefined;
  }

  add({ choices }: Chunk): void {
    const { message, delta = message, finish_reason: reason } = choices?.[0] ?? {};
    // A reply that is not streamed is whole, whether or not it says why it ended.
    this.#finishReason = reason || this.#finishReason || (message && delta === message ? 'stop' : undefined);
    const text = Array.isArray(delta?.content) ? delta.content.map((part) => part.text).join('') : delta?.content;
    this.#text += text ?? '';
    this.characters += (text || delta?.reasoning_content || delta?.reasoning || '').length;
    this.#refusal += delta?.refusal ?? '';
    const kept = this.#reasoning;
    if (delta?.reasoning_content) kept.reasoning_content = (kept.reasoning_content ?? '') + delta.reasoning_content;
    if (delta?.reasoning_details?.length)
      kept.reasoning_details = [...(kept.reasoning_details ?? []), ...delta.reasoning_details];
    for (const { index, id, function: part } of delta?.tool_calls ?? []) {
      // Some servers give every call the same index or none, and tell them apart only by a new id or name.
      let call = this.#calls.findLast((one) => one.index === index);
      if (!call || (part?.name && call.name && (!id || id !== call.id))) {
        call = { index, id, name: '', json: '' };
        this.#calls.push(call);
      }
      call.name ||= part?.name ?? '';
      const json = part?.arguments ?? '';
      const piece = typeof json === 'string' ? json : JSON.stringify(json);
      call.json += piece;
      this.characters += piece.length;
    }
  }

  finished(): Reply | 'garbled' {
    const stopReason = this.#refusal ? 'refusal' : (STOP_REASONS[this.#finishReason ?? ''] ?? 'end_turn');
    const content: ContentBlock[] = [{ type: 'text', text: this.#text, citations: null }];
    if (Object.keys(this.#reasoning).length > 0)
      content.unshift({ type: 'redacted_thinking', data: JSON.stringify(this.#reasoning) });
    for (const call of this.#calls) {
      const isCutOff = stopReason === 'max_tokens' && call === this.#calls.at(-1);
      const input = parsed(call.json.trim() || '{}') ?? (isCutOff ? {} : undefined);
      if (input?.constructor !== Object || !call.name) return 'garbled';
      content.push(callBlock(call.name, input, call.id));
    }
    return { content, stopReason, explanation: this.#refusal };
  }
}

/** The count of the prompt includes its cached tokens. */
function countedIn(usage: ChatUsage): Counted {
  const read = amount(usage.prompt_tokens_details?.cached_tokens);
  const written = amount(usage.prompt_tokens_details?.cache_write_tokens);
  const tokens = {
    input_tokens: amount(amount(usage.prompt_tokens) - read - written),
    output_tokens: amount(usage.completion_tokens),
    cache_read_tokens: read,
    cache_write_tokens: written,
  };
  return { tokens, cost: costIn(usage) };
}

function parsed(json: string): object | undefined {
  try {
    return JSON.parse(json) ?? undefined;
  } catch {
    return undefined;
  }
}
