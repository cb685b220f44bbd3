import { APIError } from '@anthropic-ai/sdk';
import { messageOf } from '../base/problem.ts';
import type { Stop } from './attempt.ts';

/** `full`: the prompt does not fit in the context window. `rejected`: this very request will never be accepted. */
export type FatalError = Stop | { type: 'full' } | { type: 'rejected'; detail: string };

/** Worth another try: the API is `busy`, or the connection was `lost` or never made. */
export type RetryableError = ({ type: 'busy' } | { type: 'lost' }) & { detail: string; retryAfter?: number };

export const NO_KEY = setup(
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

export function classifyError(error: unknown, model: string): FatalError | RetryableError {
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

export function unreachable(url: string, detail: string): Stop {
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
