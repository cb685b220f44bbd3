import type { Config } from '../core/catalog.ts';
import { refusal } from '../core/problem.ts';

let probe: Promise<string | undefined> | undefined;
let told = false;

/** What a command that a model wrote may reach, or undefined if it runs with no sandbox. The first call probes. */
export async function sandboxFor(
  config: Pick<Config, 'sandbox' | 'sandbox_allow'>,
  notice: (text: string) => void,
): Promise<{ write: string[]; domains: string[] } | undefined> {
  if (config.sandbox === 'off') return undefined;
  probe ??= import('../platform/sandbox.ts').then(({ sandboxUnavailable }) => sandboxUnavailable());
  const obstacle = await probe;
  if (obstacle === undefined) return config.sandbox_allow;

  const cause = obstacle.replace(/\s+/g, ' ').replace(/[. ]+$/, '');
  if (config.sandbox === 'on') {
    throw refusal(
      `The config says "sandbox: on", but the sandbox is unavailable: ${cause}.`,
      'Mend that, or set "sandbox: auto" in .state/config.yaml to run without it.',
    );
  }
  if (!told) notice(`The sandbox is unavailable (${cause}), so commands that a model wrote run without it.`);
  told = true;
  return undefined;
}
