import type { ContentBlock } from '@anthropic-ai/sdk/resources/messages';
import { callBlock } from './model/wire.ts';

/** A model may leave the last tag open, when its server takes the closing one for the end of the reply. */
const TAGGED = /<tool_call>(.*?)(?:<\/tool_call>|$)/gs;
const FENCED_AT_END = /^```(?:json)?\s*\n((?:(?!```).)*)```\s*(?![\s\S])/gms;
const BARE_AT_END = /^((?:\[\s*)?\{.*)/gms;

/**
 * Turns calls that a model wrote as text into real ones, as its server should have. They count only between
 * `<tool_call>` tags or as the end of the reply, so that an example in the middle of its prose is not run.
 * One tagged call that cannot be read spoils the reply, or the model would take it for done.
 */
export function withWrittenCalls(content: ContentBlock[]): ContentBlock[] | 'garbled' | undefined {
  if (content.some(({ type }) => type === 'tool_use')) return undefined;
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const spans =
    [TAGGED, FENCED_AT_END, BARE_AT_END].map((pattern) => [...text.matchAll(pattern)]).find((all) => all.length > 0) ??
    [];
  const written = spans.flatMap((span) => callsIn(span[1] ?? ''));
  const calls = written.filter((call) => call !== undefined);
  if (calls.length < written.length && (calls.length > 0 || text.includes('<tool_call>'))) return 'garbled';
  if (calls.length === 0) return undefined;
  // What follows the calls was written before their results were known.
  const before = { type: 'text', text: text.slice(0, spans[0]?.index), citations: null } as const;
  return [...content.filter(({ type }) => type !== 'text'), before, ...calls];
}

/** What is no call is undefined. */
function callsIn(json: string): (ContentBlock | undefined)[] {
  try {
    return [JSON.parse(json)].flat().map((written) => {
      const { name, arguments: args, parameters, input = args ?? parameters } = written.function ?? written;
      const fields = typeof input === 'string' ? JSON.parse(input) : input;
      return typeof name === 'string' && /^[\w.-]+$/.test(name) && fields?.constructor === Object
        ? callBlock(name, fields)
        : undefined;
    });
  } catch {
    return [undefined];
  }
}
