import { createHash } from 'node:crypto';

/** A content block of any type, as it arrives: nothing in it is trusted. */
export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
  is_error?: boolean;
  thinking?: string;
  signature?: string;
  cache_control?: unknown;
}

export type Content = string | Block[];

export interface RequestBody {
  model: string;
  max_tokens: number;
  messages: { role: string; content: Content }[];
  system?: Content;
  tools?: { name: string; type?: string; input_schema?: Record<string, unknown>; cache_control?: unknown }[];
  tool_choice?: { type: string };
  thinking?: { type: string };
  cache_control?: unknown;
  stream?: boolean;
}

/** The parts of a request that a script needs to choose its reply. */
export interface ModelRequest {
  model: string;
  /** The text of the first user message. */
  brief: string;
  /** How many assistant turns the conversation holds so far. */
  turn: number;
  /** The answers to the last assistant turn's calls. */
  toolResults: { name: string; text: string; isError: boolean }[];
  /** What the user has said since the last assistant turn, besides those answers. */
  said: string;
  tools: string[];
  body: RequestBody;
}

export function describeRequest(body: RequestBody): ModelRequest {
  const { model, messages, tools = [] } = body;
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  const calls = blocksOf(messages[last]?.content);
  const since = messages.slice(last + 1).flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []));
  return {
    model,
    brief: textOf(messages.find(({ role }) => role === 'user')?.content),
    turn: messages.filter(({ role }) => role === 'assistant').length,
    toolResults: since
      .filter(({ type }) => type === 'tool_result')
      .map((result) => ({
        name: calls.find(({ id }) => id === result.tool_use_id)?.name ?? '',
        text: textOf(result.content),
        isError: result.is_error === true,
      })),
    said: textOf(since),
    tools: tools.map(({ name }) => name),
    body,
  };
}

export function blocksOf(content: Content = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(content: Content | undefined): string {
  return blocksOf(content)
    .flatMap(({ type, text }) => (type === 'text' ? [text] : []))
    .join('\n');
}

export interface Prefix {
  digest: string;
  tokens: number;
}

/** Entry `n` stands for the tools, the system prompt and the first `n` messages, wherever the cache breakpoints are. */
export function prefixesOf({ tools = [], system, messages }: RequestBody): Prefix[] {
  const hash = createHash('sha256');
  const parts = [[tools, blocksOf(system)], ...messages.map(({ role, content }) => [role, blocksOf(content)])];
  let tokens = 0;
  return parts.map((part) => {
    const text = JSON.stringify(part, (key, value) => (key === 'cache_control' ? undefined : value));
    tokens += estimateTokens(text);
    return { digest: hash.update(text).copy().digest('base64'), tokens };
  });
}

/** Ties a thinking block to its own text and to everything before it, as the real API does. */
export function signatureOf(thinking: string | undefined, before: Prefix | undefined): string {
  return createHash('sha256').update(`${before?.digest}${thinking}`).digest('base64');
}

export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}
