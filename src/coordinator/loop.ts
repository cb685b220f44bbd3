import type { RunContext } from '../attempts/context.ts';
import { isStillRunning, type UnfinishedAttempt } from '../attempts/recovery.ts';
import { nextWake } from '../core/engine/queries.ts';
import { inScope, type Settings, type State } from '../core/engine/state.ts';
import { questionsOf } from '../core/plan/progress.ts';
import { isClosed } from '../core/plan/statuses.ts';
import { isAnswered, returnOf } from '../core/question/question.ts';
import type { PauseCause } from '../core/report/run-event.ts';
import type { Question } from '../generated/formats.ts';
import type { LivePlan } from '../store/live-plan.ts';
import { amendQuestion, readQuestions } from '../store/question-files.ts';
import { ALL_HINTS, watchState } from '../store/watch.ts';
import { type BackgroundOptions, BackgroundTasks } from './background-tasks.ts';
import { Engine } from './engine.ts';
import { WakeSignal } from './wake-signal.ts';

/** An editor that saves in place leaves the file empty for a moment, which is not worth a word. */
const BROKEN_SAVE_GRACE_MS = 400;
const HELD_RETRY_MS = 5000;
const PROGRESS_MS = 200;

export interface LoopOptions extends BackgroundOptions {
  settings: Settings;
  unfinished: readonly UnfinishedAttempt[];
  watch: boolean;
  /** Ends the attempts, keeping their work, and then the loop. */
  signal: AbortSignal;
  /** Asks a person who is there, once nothing else can move. Undefined leaves the question open. */
  ask?(question: Question): Promise<string | undefined>;
  /** Called after each cycle, and with `resting` when all that can be done is done. */
  keep(resting: boolean): Promise<void>;
}

/** Works until nothing can move, and returns the state that it ended in. */
export async function coordinate(context: RunContext, plan: LivePlan, options: LoopOptions): Promise<State> {
  const loop = new Loop(context, plan, options);
  const stopWatching = await watchState(context.layout, plan.memory.headFile, loop.engine.hint);
  try {
    await loop.run();
    return loop.engine.state;
  } finally {
    loop.engine.jobs.leave();
    await stopWatching();
  }
}

class Loop {
  readonly engine: Engine;
  readonly #context: RunContext;
  readonly #plan: LivePlan;
  readonly #options: LoopOptions;
  readonly #wakeSignal = new WakeSignal();
  readonly #asked = new Set<string>();
  readonly #background: BackgroundTasks;
  #trouble: { cause: PauseCause; reason: string; since: number; told: boolean } | undefined;
  #heldRetryAt: number | undefined;
  #progress = { at: 0, said: '' };
  #rested = false;

  constructor(context: RunContext, plan: LivePlan, options: LoopOptions) {
    this.engine = new Engine(context, plan, options.settings, this.#wakeSignal.ring);
    this.#background = new BackgroundTasks(context, this.engine, options);
    this.engine.onLooseAnswer = (question) => this.#background.takeAnswer(question);
    this.engine.onLesson = (lesson) => this.#background.takeLesson(lesson);
    this.#context = context;
    this.#plan = plan;
    this.#options = options;
  }

  async run(): Promise<void> {
    const { engine } = this;
    const { signal, unfinished } = this.#options;
    await engine.open(unfinished);
    const stop = (): void => {
      engine.post({ type: 'stop' });
      for (const id of engine.jobs.running) if (engine.state.jobs.get(id)?.holder === undefined) engine.jobs.stop(id);
    };
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });

    for (;;) {
      if (await engine.cycle()) this.#rested = false;
      if (engine.jobs.failure) throw engine.jobs.failure.error;
      // Before the write, which may wait for the lock: a kill meanwhile would lose this cycle's journal.
      await this.#options.keep(false);
      if (Date.now() >= engine.throttle.dueAt()) await engine.write();
      this.#tellOfTrouble();
      this.#retryHeld();
      this.#background.startDue(false);
      this.#tellProgress();
      if (this.#isQuiet() && !(await this.#hasMoreToDo())) break;
      await this.#wakeSignal.sleep(this.#nextDeadline());
    }
    do await engine.write();
    while (this.#plan.lagging);
  }

  #isQuiet(): boolean {
    const { jobs, state } = this.engine;
    if (this.#background.busy || nextWake(state) !== undefined) return false;
    if ((jobs.hasDeliveries || this.engine.hasPosts) && this.#plan.trouble?.cause !== 'branch') return false;
    // A claim that is not yet reported is left to the next coordinator, and by `sync` so is an agent at work.
    const mayLeave = (id: string): boolean =>
      !state.jobs.get(id)?.stopped &&
      (jobs.isAway(id) || (state.settings.jobs === 0 && isStillRunning(this.#context.layout, id)));
    return jobs.running.every(mayLeave);
  }

  async #hasMoreToDo(): Promise<boolean> {
    const { engine } = this;
    const { signal, watch } = this.#options;
    if (signal.aborted) return false;
    if (this.#rested) return true;
    // Events are only hints, so look at everything once before believing that there is nothing.
    for (const about of ALL_HINTS) engine.hint({ about });
    if ((await engine.cycle()) || !this.#isQuiet()) return true;
    this.#tellOfTrouble();
    if (this.#trouble && !this.#trouble.told) return true;
    if (engine.state.outOfBudget) return false;
    await engine.write();
    if (this.#background.startDue(true)) return true;
    if (!this.#trouble && !watch && (await this.#askPerson())) return true;
    if (!watch) return !this.#isQuiet();
    if (!this.#trouble) await this.#options.keep(true);
    this.#rested = true;
    return true;
  }

  async #askPerson(): Promise<boolean> {
    const { ask } = this.#options;
    const { layout } = this.#context;
    const { state } = this.engine;
    const waits = ({ id, taskId = '' }: Question): boolean => {
      const task = inScope(state, taskId) ? state.graph.tasks.get(taskId) : undefined;
      return task !== undefined && questionsOf(task).includes(id);
    };
    for (const question of ask ? readQuestions(layout).questions : []) {
      const round = `${question.id} ${question.earlier?.length}`;
      if (!waits(question) || isAnswered(question) || this.#asked.has(round) || returnOf(question, Date.now()))
        continue;
      this.#asked.add(round);
      const answer = await ask?.(question);
      if (answer === undefined) continue;
      amendQuestion(layout, question.id, { answer });
      this.engine.hint({ about: 'questions' });
      return true;
    }
    return false;
  }

  #tellOfTrouble(): void {
    const { trouble } = this.#plan;
    if (!trouble && this.#trouble?.told) this.#context.emit({ type: 'resumed' });
    if (trouble?.reason !== this.#trouble?.reason) {
      this.#trouble = trouble && { ...trouble, since: Date.now(), told: false };
      this.#rested = false;
    }
    if (!this.#trouble || this.#trouble.told || Date.now() < this.#trouble.since + BROKEN_SAVE_GRACE_MS) return;
    this.#trouble.told = true;
    this.#context.emit({ type: 'paused', cause: this.#trouble.cause, reason: this.#trouble.reason });
  }

  /** Nothing says when a person has committed or stashed what was in the way. */
  #retryHeld(): void {
    if (this.#heldRetryAt !== undefined && Date.now() < this.#heldRetryAt) return;
    if (this.#heldRetryAt !== undefined) this.engine.post({ type: 'retryHeld' });
    this.#heldRetryAt = this.engine.state.held.size > 0 ? Date.now() + HELD_RETRY_MS : undefined;
  }

  #tellProgress(): void {
    if (this.#rested || Date.now() < this.#progress.at + PROGRESS_MS) return;
    const { state } = this.engine;
    const tasks = [...state.graph.tasks.values()].filter(({ taskId }) => inScope(state, taskId));
    const progress = {
      closed: tasks.filter(isClosed).length,
      total: tasks.length,
      spend: { ...this.#context.meter.spend },
    };
    const said = JSON.stringify(progress);
    if (said !== this.#progress.said) this.#context.emit({ type: 'progress', ...progress });
    this.#progress = { at: Date.now(), said };
  }

  #nextDeadline(): number | undefined {
    const deadlines = [
      nextWake(this.engine.state),
      this.#plan.lagging ? this.engine.throttle.dueAt() : undefined,
      this.#trouble?.told === false ? this.#trouble.since + BROKEN_SAVE_GRACE_MS : undefined,
      this.#heldRetryAt,
      this.engine.nextReturn,
      ...this.#background.dueTimes(),
      // Only for the view: spend rises while attempts run.
      this.engine.jobs.running.length > 0 ? Date.now() + 5 * PROGRESS_MS : undefined,
    ].filter((time) => time !== undefined);
    return deadlines.length > 0 ? Math.min(...deadlines) : undefined;
  }
}
