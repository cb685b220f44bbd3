import type { RunContext } from '../attempts/context.ts';
import { TaskbusError } from '../base/problem.ts';
import { SerialQueue } from '../base/serial-queue.ts';
import type { State } from '../core/engine/state.ts';
import { needsScreening } from '../core/question/question.ts';
import type { RunEvent } from '../core/report/run-event.ts';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';
import type { Question } from '../generated/formats.ts';
import { amendQuestion } from '../store/question-files.ts';
import type { Engine } from './engine.ts';
import { type Lesson, takeLesson } from './save-notes.ts';

const AGAIN_MS = 400;
const MOST_TRIES = 10;

type Answered = Question & { answer: string };

export interface BackgroundOptions {
  periodicJobs: readonly PeriodicJob[];
  signal: AbortSignal;
  /** Acts on the answer to an unclear request. */
  resubmit?(question: Answered): Promise<void>;
  /** Makes the change that a proposal's chosen option carries. Throws a TaskbusError if it no longer can be made. */
  applyProposal(question: Answered): Promise<RunEvent[]>;
}

/** What a run does beside the core's jobs. Each edits the plan as a command would, and the core then reads that. */
export class BackgroundTasks {
  readonly #context: RunContext;
  readonly #engine: Engine;
  readonly #options: BackgroundOptions;
  readonly #running = new Set<object>();
  /** Side by side they would race for the plan's lock, and their tasks be numbered, and so run, in any order. */
  readonly #proposals = new SerialQueue();
  /** Those that met an overview which was broken or half saved. They wait as the run does, and then start again. */
  readonly #putOff = new Map<object, { at: number; start(): void }>();

  constructor(context: RunContext, engine: Engine, options: BackgroundOptions) {
    this.#context = context;
    this.#engine = engine;
    this.#options = options;
  }

  get busy(): boolean {
    return this.#running.size > 0 || (this.#putOff.size > 0 && !this.#isHeld());
  }

  takeAnswer(question: Answered): void {
    const { resubmit } = this.#options;
    if (question.kind === 'proposal') this.#start(question, () => this.#proposals.take(() => this.#settle(question)));
    else if (needsScreening(question, question.answer, this.#context.catalog.config.clarity))
      this.#start(question, () => this.#screen(question));
    else if (resubmit && question.kind !== 'asked') this.#start(question, () => resubmit(question));
  }

  takeLesson(lesson: Lesson): void {
    this.#start(lesson, () => takeLesson(this.#context, lesson, this.#options.signal));
  }

  /** Starts the routines that are due, and returns whether there were any. */
  startDue(atRest: boolean): boolean {
    const { state } = this.#engine;
    for (const { at, start } of this.#isHeld() ? [] : this.#putOff.values()) if (at <= Date.now()) start();
    const isDue = (routine: PeriodicJob): boolean =>
      (routine.dueAt?.() ?? Number.POSITIVE_INFINITY) <= Date.now() ||
      (atRest && routine.isDueAtRest?.(state) === true);
    const due = this.#idleRoutines().filter(isDue);
    for (const routine of due) {
      this.#start(routine, async () => {
        const taskIds = await routine.run(state);
        if (taskIds.length > 0) this.#engine.post({ type: 'takenOn', taskIds });
      });
    }
    return due.length > 0;
  }

  dueTimes(): number[] {
    const again = this.#isHeld() ? [] : [...this.#putOff.values()].map(({ at }) => at);
    return [...again, ...this.#idleRoutines().flatMap((routine) => routine.dueAt?.() ?? [])];
  }

  #isHeld(): boolean {
    return this.#engine.state.paused || this.#engine.state.stopping;
  }

  #idleRoutines(): PeriodicJob[] {
    const isIdle = (routine: PeriodicJob): boolean => !this.#running.has(routine) && !this.#putOff.has(routine);
    return this.#isHeld() ? [] : this.#options.periodicJobs.filter(isIdle);
  }

  async #screen(question: Answered): Promise<void> {
    const { screenAnswer } = await import('../questions/screen.ts');
    await screenAnswer(this.#context, question, question.answer, this.#options.signal);
    this.#engine.hint({ about: 'questions' });
  }

  async #settle(question: Answered): Promise<void> {
    const { layout, emit } = this.#context;
    try {
      for (const event of await this.#options.applyProposal(question)) emit(event);
      this.#engine.hint({ about: 'plan' });
      this.#engine.post({ type: 'answered', question, answer: question.answer });
    } catch (error) {
      if (!(error instanceof TaskbusError) || isAboutOverview(error)) throw error;
      amendQuestion(layout, question.id, { answer: '' });
      emit({ type: 'notice', taskId: question.taskId, text: `${question.id} is open again. ${error.message}` });
    }
  }

  #start(key: object, errand: () => Promise<void>, tries = 1): void {
    this.#putOff.delete(key);
    this.#running.add(key);
    errand()
      .catch((error: unknown) => {
        if (isAboutOverview(error) && tries < MOST_TRIES)
          this.#putOff.set(key, { at: Date.now() + AGAIN_MS, start: () => this.#start(key, errand, tries + 1) });
        else this.#engine.jobs.failure ??= { error };
      })
      .finally(() => {
        this.#running.delete(key);
        this.#engine.hint({ about: 'plan' });
      });
  }
}

function isAboutOverview(error: unknown): boolean {
  return error instanceof TaskbusError && error.problems.some(({ file }) => file === OVERVIEW_FILE);
}

/** Something that a run does besides its tasks: by the clock, or when nothing else can move. */
export interface PeriodicJob {
  /** When it is next due. A run that has nothing else to do waits for that only under `--watch`. */
  dueAt?(): number | undefined;
  /** Asked each time that nothing else can move. */
  isDueAtRest?(state: State): boolean;
  /** Returns the ids of the tasks that it added, which the run then takes on. Must leave itself no longer due. */
  run(state: State): Promise<readonly string[]>;
}
