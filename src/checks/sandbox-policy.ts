import { refusal } from '../base/problem.ts';
import type { Config } from '../core/catalog/catalog.ts';
import { sandboxUnavailable } from '../platform/sandbox.ts';

let told = false;

/** What a command that a model wrote may reach, or undefined if it runs with no sandbox. The first call probes. */
export async function sandboxFor(
  config: Pick<Config, 'sandbox' | 'sandbox_allow'>,
  notice: (text: string) => void,
): Promise<{ write: string[]; domains: string[] } | undefined> {
  if (config.sandbox === 'off') return undefined;
  const obstacle = await sandboxUnavailable();
  if (obstacle === undefined) return config.sandbox_allow;

  if (config.sandbox === 'on') {
    throw refusal(
      `The config says "sandbox: on", so nothing runs without the sandbox. ${obstacle}`,
      'Or set "sandbox: auto" in .state/config.yaml to run without it.',
    );
  }
  if (!told) notice(`Commands that a model wrote run with no sandbox. ${obstacle}`);
  told = true;
  return undefined;
}
