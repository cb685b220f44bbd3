import { blocksOf, prefixesOf, type RequestBody, signatureOf } from './model-request.ts';

const MOST_OUTPUT_TOKENS = 128_000;
const MOST_BREAKPOINTS = 4;
const NAME = /^[\w-]{1,128}$/;

/** Why the Messages API would answer 400 to this body, by what is documented of its current models. */
export function rejectionOf(body: RequestBody): string | undefined {
  for (const rule of [shape, parameters, tools, content, toolPairs, history]) {
    const [first] = rule(body);
    if (first) return first;
  }
  return undefined;
}

function* shape({ model, max_tokens, messages }: RequestBody): Iterable<string> {
  if (typeof model !== 'string' || model === '') yield 'model: is required';
  if (!Number.isInteger(max_tokens) || max_tokens < 1 || max_tokens > MOST_OUTPUT_TOKENS) {
    yield `max_tokens: must be a whole number from 1 to ${MOST_OUTPUT_TOKENS}`;
  }
  if (!Array.isArray(messages) || messages.length === 0) yield 'messages: at least one is required';
  for (const [at, { role, content }] of messages.entries()) {
    if (!['user', 'assistant', 'system'].includes(role)) yield `messages.${at}.role: "${role}" is no role`;
    if (typeof content !== 'string' && !Array.isArray(content)) yield `messages.${at}.content: must be text or a list`;
  }
}

function* parameters(body: RequestBody): Iterable<string> {
  for (const name of ['temperature', 'top_p', 'top_k']) {
    if (name in body) yield `${name}: sampling parameters are not supported`;
  }
  if (['any', 'tool'].includes(body.tool_choice?.type ?? '')) yield 'tool_choice: a tool cannot be forced';
  if (['enabled', 'disabled'].includes(body.thinking?.type ?? '')) {
    yield 'thinking: can be neither given a budget nor disabled';
  }
  if (body.messages.at(-1)?.role === 'assistant') yield 'messages: prefill is not supported; end with a user message';
  const blocks = [body.system, ...body.messages.map(({ content }) => content)].flatMap((each) => blocksOf(each));
  if ([body, ...(body.tools ?? []), ...blocks].filter((part) => part.cache_control).length > MOST_BREAKPOINTS) {
    yield `cache_control: at most ${MOST_BREAKPOINTS} breakpoints are allowed`;
  }
}

function* tools({ tools = [] }: RequestBody): Iterable<string> {
  for (const [at, { name, type = 'custom', input_schema: schema }] of tools.entries()) {
    if (!NAME.test(name ?? '')) yield `tools.${at}.name: must match ${NAME}`;
    if (tools.findIndex((other) => other.name === name) < at) yield `tools.${at}.name: must be unique`;
    if (type !== 'custom') continue;
    if (schema?.type !== 'object') yield `tools.${at}.input_schema: must be of type object`;
    else if (schema.oneOf || schema.anyOf || schema.allOf) yield `tools.${at}.input_schema: has a top-level union`;
    else if (/"\$ref":"[^#]/.test(JSON.stringify(schema))) yield `tools.${at}.input_schema: refers to another file`;
  }
}

function* content({ messages }: RequestBody): Iterable<string> {
  for (const [at, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    if (blocks.length === 0) yield `messages.${at}: content must not be empty`;
    if (blocks.at(-1)?.type === 'thinking') yield `messages.${at}: the last block cannot be thinking`;
    for (const block of blocks) {
      const texts = block.type === 'tool_result' ? blocksOf(block.content) : [block];
      if (texts.some(({ text }) => /\p{Surrogate}/u.test(text ?? ''))) yield `messages.${at}: holds a lone surrogate`;
      if (block.type === 'text' && !block.text?.trim()) yield `messages.${at}: text must not be empty`;
      if (block.is_error && !block.content?.length) yield `messages.${at}: an error's content must not be empty`;
      if (block.type === (role === 'assistant' ? 'tool_result' : 'tool_use')) {
        yield `messages.${at}: ${block.type} does not belong in a ${role} message`;
      }
      if (block.type === 'tool_use' && block.input?.constructor !== Object) {
        yield `messages.${at}: a tool_use's input must be an object`;
      }
    }
  }
}

function* toolPairs({ messages }: RequestBody): Iterable<string> {
  const seen = new Set<string | undefined>();
  const open = new Set<string | undefined>();
  for (const [at, { role, content }] of messages.entries()) {
    if (role === 'system') continue;
    const blocks = blocksOf(content);
    for (const block of blocks) {
      if (block.type !== 'tool_result') {
        if (open.size > 0) break;
      } else if (!open.delete(block.tool_use_id)) yield `messages.${at}: ${block.tool_use_id} answers no open tool_use`;
    }
    if (open.size > 0) yield `messages.${at}: must begin with a tool_result for ${[...open].join(', ')}`;
    for (const { id } of blocks.filter(({ type }) => type === 'tool_use')) {
      if (seen.has(id)) yield `messages.${at}: tool_use ids must be unique`;
      seen.add(id);
      open.add(id);
    }
  }
}

function* history(body: RequestBody): Iterable<string> {
  const prefixes = prefixesOf(body);
  for (const [at, { content }] of body.messages.entries()) {
    for (const { type, thinking, signature } of blocksOf(content)) {
      if (type === 'thinking' && signature !== signatureOf(thinking, prefixes[at])) {
        yield `messages.${at}: invalid signature in a thinking block; it or the history before it was altered`;
      }
    }
  }
}
