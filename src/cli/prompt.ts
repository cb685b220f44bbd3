import { isCancel, select, text } from '@clack/prompts';
import type { Question, QuestionOption } from '../generated/formats.ts';
import { sanitised } from './output.ts';

const OWN_WORDS = Symbol('own words');
const WITH_NOTE = Symbol('with a note');
const LATER = Symbol('later');
export const DISMISS = Symbol('dismiss');
/** Ctrl-C or Escape. A prompt reads the keys itself, so no signal comes. */
export const STOP = Symbol('stop');

type Reply = string | undefined | typeof STOP;

/** Asks at the terminal, where the question has just been printed. Undefined leaves it open. */
export async function promptFor(question: Question, signal?: AbortSignal): Promise<Reply> {
  const reply = await promptOrDismiss(question, signal, false);
  return reply === DISMISS ? undefined : reply;
}

/** The same, with the choice to put the question off. */
export async function promptOrDismiss(
  { kind, options = [], free_text: takesWords }: Question,
  signal?: AbortSignal,
  mayDismiss = true,
): Promise<Reply | typeof DISMISS> {
  const choice =
    options.length === 0 && !mayDismiss
      ? OWN_WORDS
      : await select<string | symbol>({
          message: 'Your answer',
          signal,
          options: [
            ...options.map(({ label, description }) => ({
              value: label,
              label: sanitised(label),
              hint: sanitised(description),
            })),
            ...(takesWords || options.length === 0 ? [{ value: OWN_WORDS, label: 'say it in my own words' }] : []),
            ...(kind === 'step' && !takesWords ? [{ value: WITH_NOTE, label: 'one of those, with a note' }] : []),
            { value: LATER, label: 'later' },
            ...(mayDismiss ? [{ value: DISMISS, label: 'dismiss', hint: 'for 30 minutes' }] : []),
          ],
        });
  if (isCancel(choice)) return STOP;
  if (typeof choice === 'string') return choice;
  if (choice === DISMISS) return DISMISS;
  if (choice === WITH_NOTE) return withNote(options, signal);
  if (choice !== OWN_WORDS) return undefined;
  const words = await text({ message: 'Your answer (leave it empty for later)', signal });
  return isCancel(words) ? STOP : words?.trim() || undefined;
}

async function withNote(options: readonly QuestionOption[], signal?: AbortSignal): Promise<Reply> {
  const labels = options.map(({ label }) => ({ value: label, label: sanitised(label) }));
  const choice = await select({ message: 'Which one', signal, options: labels });
  if (isCancel(choice)) return STOP;
  const note = await text({ message: 'Your note', signal });
  return isCancel(note) ? STOP : `${choice}: ${note ?? ''}`;
}
