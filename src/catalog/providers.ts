import type { Config } from '../core/catalog/catalog.ts';
import type { ProviderSettings, Tier } from '../generated/formats.ts';

/** Where the built-in agent finds a tier's model. It names variables and holds no key, so it can be saved. */
export interface Provider {
  name: string;
  api: NonNullable<ProviderSettings['api']>;
  url: string;
  /** The variable that replaces `url`. */
  urlVariable?: string;
  /** The first of these that is set holds the key. */
  keyVariables: string[];
  /** `url` answers only with a key. */
  needsKey?: boolean;
  /** It serves open models on the user's own hardware. */
  isFree?: boolean;
  contextTokens?: number;
}

export const ANTHROPIC: Provider = {
  name: 'anthropic',
  api: 'anthropic',
  url: 'https://api.anthropic.com',
  urlVariable: 'ANTHROPIC_BASE_URL',
  keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  needsKey: true,
};

const READY: Provider[] = [
  ANTHROPIC,
  { ...hosted('openai', 'https://api.openai.com/v1', 'OPENAI_API_KEY'), urlVariable: 'OPENAI_BASE_URL' },
  hosted('openrouter', 'https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
  local('ollama', 11434),
  local('llama-cpp', 8080),
  local('vllm', 8000),
  local('lm-studio', 1234),
];

export const READY_PROVIDERS: readonly string[] = READY.map(({ name }) => name);

/**
 * The config has been checked. Anyone who can commit can change a `url`, so one that the config gives never gets a
 * maker's key, but only the one that is named after the provider.
 */
export function providerOf({ provider, providers }: Config, tier: Tier): Provider {
  const name = provider[tier];
  const ready = READY.find((one) => one.name === name);
  const { api, url, context_tokens: contextTokens } = (Object.hasOwn(providers, name) && providers[name]) || {};
  const base = ready && url === undefined ? ready : { name, url: url ?? '', keyVariables: [keyVariableOf(name)] };
  return { ...base, api: api ?? ready?.api ?? 'openai', isFree: ready?.isFree, contextTokens };
}

/** A provider's address and key in this environment. */
export interface Server extends Provider {
  key?: string;
  /** The variable that holds the key, or the one that should. */
  keyVariable: string;
}

export function serverOf(provider: Provider, env: NodeJS.ProcessEnv): Server {
  const { keyVariables, urlVariable = '', needsKey } = provider;
  const keyVariable = keyVariables.find((name) => env[name]?.trim()) ?? keyVariables[0] ?? '';
  const given = env[urlVariable]?.trim();
  const url = (given || provider.url).replace(/\/+$/, '').replace(/\/chat\/completions$|(?<=\/v1)\/messages$/, '');
  return {
    ...provider,
    // People write a server's address with and without the path that its API starts with, or copy a whole endpoint.
    url: provider.api === 'anthropic' ? url.replace(/\/v1$/, '') : url.replace(/^\w+:\/\/[^/]+$/, '$&/v1'),
    needsKey: needsKey && !given,
    key: env[keyVariable]?.trim() || undefined,
    keyVariable,
  };
}

/** What to change if the server's address is wrong. */
export function addressSetting({ name, urlVariable }: Provider): string {
  return urlVariable ?? `providers.${name}.url`;
}

export function keyVariableOf(name: string): string {
  return `TASKBUS_${name.toUpperCase().replace(/\W/g, '_')}_API_KEY`;
}

function hosted(name: string, url: string, keyVariable: string): Provider {
  return { name, api: 'openai', url, keyVariables: [keyVariable], needsKey: true };
}

function local(name: string, port: number): Provider {
  return { name, api: 'openai', url: `http://127.0.0.1:${port}/v1`, keyVariables: [keyVariableOf(name)], isFree: true };
}
