import type { TimedEvent } from '../core/run-event.ts';
import type { Question } from '../generated/formats.ts';
import type { LiveView } from './live-view.ts';
import { harmless, print, printJson } from './output.ts';
import { eventText } from './views/events.ts';
import { answerHint, questionText } from './views/question.ts';
import { summaryText } from './views/summary.ts';

/** A run's events as JSON Lines, as plain lines, or as plain lines above a live view. */
export class RunDisplay {
  readonly #json: boolean;
  readonly #prompts: boolean;
  readonly #live: LiveView | undefined;

  static async open({ json, prompts }: { json: boolean; prompts: boolean }): Promise<RunDisplay> {
    const isLive = process.stdout.isTTY && !json && process.env.TERM !== 'dumb';
    return new RunDisplay(json, prompts, isLive ? new (await import('./live-view.ts')).LiveView() : undefined);
  }

  private constructor(json: boolean, prompts: boolean, live: LiveView | undefined) {
    this.#json = json;
    this.#prompts = prompts;
    this.#live = live;
  }

  readonly take = (unsafe: TimedEvent): void => {
    if (this.#json) return printJson(unsafe);
    const event = harmless(unsafe);
    this.#live?.take(event);
    if (event.type === 'run_ended') this.close();
    const text = this.#textOf(event);
    if (text !== undefined) this.say(text);
  };

  /** Prints text among the run's lines. JSON Lines have no place for it. */
  say(text: string): void {
    if (this.#live) this.#live.printAbove(text);
    else if (!this.#json) print(text);
  }

  async ask(question: Question, signal: AbortSignal): Promise<string | undefined> {
    this.#live?.hide();
    print(`\n${questionText(harmless(question))}`);
    const answer = await (await import('./prompt.ts')).promptFor(question, signal);
    this.#live?.show();
    return answer;
  }

  close(): void {
    this.#live?.hide();
  }

  #textOf(event: TimedEvent): string | undefined {
    if (event.type === 'run_ended') return summaryText(event.summary);
    // The summary says why a run stopped; only a pause that it outlasts needs saying now.
    if (event.type === 'paused' && (event.cause === 'setup' || event.cause === 'budget')) return undefined;
    if (event.type === 'question_asked' && !this.#prompts)
      return `\n${questionText(event.question)}\n${answerHint(event.question)}\n`;
    return eventText(event);
  }
}
