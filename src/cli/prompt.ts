import { isCancel, select, text } from '@clack/prompts';
import type { Question, QuestionOption } from '../generated/formats.ts';
import { harmless } from './output.ts';

const OWN_WORDS = Symbol('own words');
const WITH_NOTE = Symbol('with a note');
const LATER = Symbol('later');

/** Asks at the terminal, where the question has just been printed. Undefined leaves it open. */
export async function promptFor(
  { kind, options = [], free_text: takesWords }: Question,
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
            ...(kind === 'step' && !takesWords ? [{ value: WITH_NOTE, label: 'one of those, with a note' }] : []),
            { value: LATER, label: 'later' },
          ],
        });
  if (typeof choice === 'string') return choice;
  if (choice === WITH_NOTE) return withNote(options, signal);
  if (choice !== OWN_WORDS) return undefined;
  const words = await text({ message: 'Your answer (leave it empty for later)', signal });
  return isCancel(words) ? undefined : words?.trim() || undefined;
}

async function withNote(options: readonly QuestionOption[], signal?: AbortSignal): Promise<string | undefined> {
  const labels = options.map(({ label }) => ({ value: label, label: harmless(label) }));
  const choice = await select({ message: 'Which one', signal, options: labels });
  if (isCancel(choice)) return undefined;
  const note = await text({ message: 'Your note', signal });
  return isCancel(note) ? undefined : `${choice}: ${note ?? ''}`;
}
