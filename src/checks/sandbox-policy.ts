import { refusal } from '../base/problem.ts';
import type { Config } from '../core/catalog/catalog.ts';
import { sandboxUnavailable } from '../platform/sandbox.ts';

let warned = false;

/**
 * Returns the sandbox limits for commands that a model wrote, or undefined for no sandbox. The first call probes it.
 */
export async function sandboxFor(
  config: Pick<Config, 'sandbox' | 'sandbox_allow'>,
  notice: (text: string) => void,
): Promise<{ write: string[]; domains: string[] } | undefined> {
  if (config.sandbox === 'off') return undefined;
  const unavailable = await sandboxUnavailable();
  if (unavailable === undefined) return config.sandbox_allow;

  if (config.sandbox === 'on') {
    throw refusal(
      `The config says "sandbox: on", so nothing runs without the sandbox. ${unavailable}`,
      'Or set "sandbox: auto" in .state/config.yaml to run without it.',
    );
  }
  if (!warned) notice(`Commands that a model wrote run with no sandbox. ${unavailable}`);
  warned = true;
  return undefined;
}
