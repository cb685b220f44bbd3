import type { Call } from './command.ts';
export async function demoCommand(_call: Call): Promise<number> {
  return 2;
}
