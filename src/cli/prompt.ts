import { isCancel, select, text } from '@clack/prompts';
import type { Question } from '../generated/formats.ts';
import { harmless } from './output.ts';

const OWN_WORDS = Symbol('own words');
const LATER = Symbol('later');

/** Asks at the terminal, where the question has just been printed. Undefined leaves it open. */
export async function promptFor(
  { options = [], free_text: takesWords }: Question,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const choice =
    options.length === 0
      ? OWN_WORDS
      : await select<string | symbol>({
          message: 'Your answer',
          signal,
          options: [
            ...options.map(({ label, description }) => ({
              value: label,
              label: harmless(label),
              hint: harmless(description),
            })),
            ...(takesWords ? [{ value: OWN_WORDS, label: 'say it in my own words' }] : []),
            { value: LATER, label: 'later' },
          ],
        });
  if (typeof choice === 'string') return choice;
  if (choice !== OWN_WORDS) return undefined;
  const words = await text({ message: 'Your answer (leave it empty for later)', signal });
  return isCancel(words) ? undefined : words?.trim() || undefined;
}
