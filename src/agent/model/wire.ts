import { randomBytes } from 'node:crypto';
import type { ContentBlock } from '@anthropic-ai/sdk/resources/messages';
import { headline, oneLine } from '../../base/text.ts';
import { amount, type Tokens } from '../../core/report/prices.ts';
import type { Prompt } from '../conversation.ts';

/**
 * Makes one streamed call in a server's own format. The conversation is kept in the Messages API's blocks, whichever
 * format that is. It throws an `ApiFault` if the server refuses, and anything else if the connection fails.
 */
export type Wire = (call: Call) => Promise<Reply | 'garbled'>;

export interface Call {
  prompt: Prompt;
  maxTokens: number;
  signal: AbortSignal;
  /** Called with what the call has used so far, since a stream that breaks is paid for too. */
  onUsage(used: Used): void;
}

export interface Used {
  /** Absent if the server has not counted them. */
  tokens?: Tokens;
  /** In US dollars, if the server says. */
  cost?: number;
  /** The length of the reply so far. A server counts a reply's tokens only at its end. */
  characters: number;
}

export interface Reply {
  content: ContentBlock[];
  /** In the Messages API's words. */
  stopReason: string | null;
  /** Of a refusal. */
  explanation?: string;
}

/** Some servers give a call no id. Mistral's chat template takes only nine letters and digits. */
export function callBlock(name: string, input: object, id?: string): ContentBlock {
  return { type: 'tool_use', id: id || randomBytes(5).toString('hex').slice(1), name, input } as ContentBlock;
}

/** OpenRouter adds these to the usage of either format. With the user's own key, `cost` is only its fee. */
export interface ReportedCost {
  cost?: unknown;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: unknown } | null;
}

export function costIn({ cost, is_byok: isOwnKey, cost_details: details }: ReportedCost): number | undefined {
  return typeof cost === 'number'
    ? amount(cost) + (isOwnKey ? amount(details?.upstream_inference_cost) : 0)
    : undefined;
}

/** A server's refusal, as an HTTP error or in the middle of a stream. */
export class ApiFault extends Error {
  readonly status: number | undefined;
  /** The typed names that the server gave it, the most exact first. */
  readonly codes: string[];
  /** The request's field that is at fault. */
  readonly param: unknown;
  /** llama.cpp says how large its context is. */
  readonly contextTokens: number | undefined;
  readonly headers: Headers | undefined;

  /** `body` is the parsed JSON, or the text if it is none. Some servers wrap the error in `error`, and some do not. */
  constructor(body: unknown, status?: number, headers?: Headers) {
    const inner = (body as { error?: unknown } | null | undefined)?.error ?? body;
    const error = (typeof inner === 'object' && inner !== null ? inner : { message: inner }) as ErrorBody;
    const said = error.message ?? error.detail ?? (body ? body : `HTTP ${status}`);
    // OpenRouter keeps the words of the model's own server apart.
    const words = [said, error.metadata?.raw].map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
    super(headline(oneLine(words.filter(Boolean).join(': ')), MOST_CHARACTERS));
    this.status = status ?? (typeof error.code === 'number' ? error.code : undefined);
    this.codes = [error.details?.error_code, error.code, error.type].filter((code) => typeof code === 'string');
    this.param = error.param;
    this.contextTokens = amount(error.n_ctx) || undefined;
    this.headers = headers;
  }
}

const MOST_CHARACTERS = 500;

interface ErrorBody {
  message?: unknown;
  detail?: unknown;
  type?: unknown;
  code?: unknown;
  param?: unknown;
  n_ctx?: unknown;
  details?: { error_code?: unknown } | null;
  metadata?: { raw?: unknown } | null;
}
