import { randomUUID } from 'node:crypto';
import { type Block, estimateTokens, prefixesOf, type RequestBody, signatureOf } from './model-request.ts';

interface ApiUsage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

export interface Answer {
  text?: string;
  /** An input that is a string is streamed as it is, in place of JSON. */
  calls?: { name: string; input: unknown }[];
  /** By default `tool_use` if there are calls, else `end_turn`. */
  stopReason?: string;
  /** In the API's own names; a count that is left out is 0. With no `usage`, all are estimated from sizes. */
  usage?: Partial<ApiUsage>;
}

export interface Failure {
  status: number;
  message?: string;
  /** Seconds. */
  retryAfter?: number;
  /** Begin a stream with 200, then send the error as an event, or drop the connection. */
  midStream?: 'event' | 'drop';
}

type Message = ReturnType<typeof messageFor>;
type StreamEvent = { type: string; [field: string]: unknown };

const THOUGHT = 'A scripted reply.';
const NO_USAGE = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** `cache` holds the prompts that this server has cached, and gains this one. */
export function messageFor(body: RequestBody, { text, calls = [], stopReason, usage }: Answer, cache: Set<string>) {
  const content: Block[] = [
    { type: 'thinking', thinking: THOUGHT, signature: signatureOf(THOUGHT, prefixesOf(body).at(-1)) },
    ...(text === undefined ? [] : [{ type: 'text', text }]),
    ...calls.map(({ name, input }) => ({ type: 'tool_use', id: `toolu_${randomUUID()}`, name, input })),
  ];
  return {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content,
    stop_reason: stopReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    usage: usage ? { ...NO_USAGE, ...usage } : estimateUsage(body, content, cache),
  };
}

export function errorFor({ status, message }: Failure): StreamEvent {
  const type = ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
  return { type: 'error', error: { type, message: message ?? `A scripted ${type}.` } };
}

export function eventsOf({ content, stop_reason, usage, ...message }: Message): StreamEvent[] {
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
  return [
    { type: 'message_start', message: opening },
    { type: 'ping' },
    ...content.flatMap((block, index) => {
      const [empty, ...deltas] = piecesOf(block);
      return [
        { type: 'content_block_start', index, content_block: empty },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
}

function piecesOf(block: Block): object[] {
  if (block.type === 'thinking') {
    return [
      { ...block, thinking: '', signature: '' },
      { type: 'thinking_delta', thinking: block.thinking },
      { type: 'signature_delta', signature: block.signature },
    ];
  }
  if (block.type === 'text') {
    return [{ ...block, text: '' }, ...halves(block.text ?? '').map((text) => ({ type: 'text_delta', text }))];
  }
  const json = halves(typeof block.input === 'string' ? block.input : JSON.stringify(block.input ?? {}));
  return [{ ...block, input: {} }, ...json.map((partial_json) => ({ type: 'input_json_delta', partial_json }))];
}

function halves(text: string): string[] {
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}

function estimateUsage(body: RequestBody, content: Block[], cache: Set<string>): ApiUsage {
  const prefixes = prefixesOf(body);
  const prompt = prefixes.at(-1)?.tokens ?? 0;
  const output_tokens = estimateTokens(JSON.stringify(content));
  if (!JSON.stringify(body).includes('"cache_control":')) return { ...NO_USAGE, input_tokens: prompt, output_tokens };
  const read = prefixes.findLast(({ digest }) => cache.has(body.model + digest))?.tokens ?? 0;
  for (const { digest } of prefixes) cache.add(body.model + digest);
  return { input_tokens: 0, output_tokens, cache_creation_input_tokens: prompt - read, cache_read_input_tokens: read };
}
