import type { Tokens } from '../../core/report/prices.ts';
import { tokensOf } from '../../core/report/spend.ts';
import type { Prompt } from '../conversation.ts';
import type { Used } from './wire.ts';

/** Characters in a token: the fewest that code usually has, the usual number, and the most that any text has. */
const PER_TOKEN = { fewest: 3, usual: 4, most: 6 };
const IMAGE_TOKENS = 1500;
const SHORTEST_REPLY_TOKENS = 256;
/** No server has a smaller window, so a count below this is not that of a prompt which was cut to fit. */
const SMALLEST_WINDOW_TOKENS = 2000;
/** One reply, or the output of one turn's tools, may take this share of the window. */
const SHARE_OF_ONE_TURN = 1 / 4;

/** Keeps a conversation within the model's context, by the server's own counts where it has given any. */
export class ContextWindow {
  /** Undefined until the config, the server or a cut prompt has shown it. */
  tokens: number | undefined;
  /** The last prompt of this conversation that the server counted. */
  #counted: { tokens: number; characters: number; messages: number } | undefined;

  /** The most characters that the tools of one turn may add. */
  get toolCharacters(): number {
    return Math.floor((this.tokens ?? Number.POSITIVE_INFINITY) * SHARE_OF_ONE_TURN * PER_TOKEN.fewest);
  }

  /** How long the reply may be, or undefined if the prompt leaves no room for one. */
  roomAfter(prompt: Prompt, most: number): number | undefined {
    if (this.tokens === undefined) return most;
    const before = this.#before(prompt);
    const characters = charactersIn(prompt);
    const size = before
      ? before.tokens + (characters - before.characters) / PER_TOKEN.fewest
      : characters / PER_TOKEN.usual;
    const room = Math.floor(Math.min(most, this.tokens * SHARE_OF_ONE_TURN, this.tokens - size));
    return room >= SHORTEST_REPLY_TOKENS ? room : undefined;
  }

  /**
   * Takes the server's count of a prompt, and says whether it shows that the server dropped a part in silence, as Ollama
   * does: the count is too small for the text, or has stopped growing.
   */
  wasCut(prompt: Prompt, used: Tokens, mayCut: boolean): boolean {
    const tokens = used.input_tokens + used.cache_read_tokens + used.cache_write_tokens;
    const before = this.#before(prompt);
    const characters = charactersIn(prompt);
    // A count that no text of this size could have says nothing.
    const isCredible = tokens > 0 && tokens < characters / 2;
    this.#counted = isCredible ? { tokens, characters, messages: prompt.messages.length } : undefined;
    const largest = Math.max(tokens, before?.tokens ?? 0);
    if (!mayCut || !isCredible || largest < SMALLEST_WINDOW_TOKENS) return false;
    // A chat template may drop earlier reasoning, and the count then falls though nothing is lost.
    const hasThought = prompt.messages.some(({ content }) => content.some(({ type }) => type.endsWith('thinking')));
    const hasStalled = before !== undefined && !hasThought && tokens <= before.tokens;
    if (!hasStalled && tokens >= wordsIn(prompt).length / PER_TOKEN.most) return false;
    // The window is at least as large as a prompt that fitted, and servers round it to a power of two.
    this.tokens = Math.min(this.tokens ?? Number.POSITIVE_INFINITY, 2 ** Math.ceil(Math.log2(largest)));
    return true;
  }

  #before({ messages }: Prompt): { tokens: number; characters: number } | undefined {
    return this.#counted && this.#counted.messages < messages.length ? this.#counted : undefined;
  }
}

/** A call's tokens. What the server has not counted is estimated, so that the budget and the limits still apply. */
export function tokensUsed(prompt: Prompt, { tokens, characters }: Used, isBroken: boolean): Tokens {
  const written = Math.ceil(characters / PER_TOKEN.usual);
  if (tokens && tokensOf(tokens) > 0)
    return isBroken ? { ...tokens, output_tokens: Math.max(tokens.output_tokens, written) } : tokens;
  return {
    input_tokens: Math.ceil(charactersIn(prompt) / PER_TOKEN.usual),
    output_tokens: written,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
  };
}

function charactersIn(prompt: Prompt): number {
  const image = 'x'.repeat(IMAGE_TOKENS * PER_TOKEN.fewest);
  return JSON.stringify(prompt, (_key, value) => (value?.type === 'image' ? image : value)).length;
}

/** The text that every chat template passes on. A run of one character, such as an indent, may be a single token. */
function wordsIn({ system, messages }: Prompt): string {
  const texts = messages
    .flatMap(({ content }) => content)
    .map((block) => (block.type === 'text' ? block.text : block.type === 'tool_result' ? block.content : ''));
  return [system, ...texts.filter((text) => typeof text === 'string')].join('').replace(/(.)\1+/gs, '$1');
}
