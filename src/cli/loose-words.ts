import type { Command } from 'commander';
import { refusal } from '../base/problem.ts';

/** In `run add a --json flag` the parser takes the flag out of the person's words, and the rest would be paid for. */
export function refuseFlagAmongWords(command: Command, argv: readonly string[]): void {
  const words: unknown = command.processedArgs.at(-1);
  if (!Array.isArray(words) || words.length < 2) return;
  const typed = argv.includes('--') ? argv.toSpliced(argv.indexOf('--'), 1) : argv;
  if (typed.some((_, start) => words.every((word, at) => typed[start + at] === word))) return;
  throw refusal(
    `A flag stands among your words, which would be read as "${words.join(' ')}".`,
    'Put your words in quotes, or the flag before or after them.',
  );
}
