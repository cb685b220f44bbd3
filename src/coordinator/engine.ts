import type { RunContext } from '../attempts/context.ts';
import type { UnfinishedAttempt } from '../attempts/recovery.ts';
import { decide } from '../core/engine/decide.ts';
import type { CoreEvent, Effect } from '../core/engine/events.ts';
import { mayHaveLanded } from '../core/engine/queries.ts';
import { createState, type Settings, type State } from '../core/engine/state.ts';
import { needsScreening } from '../core/question/question.ts';
import type { Question, Task } from '../generated/formats.ts';
import { landingsSeen } from '../git/history/task-commits.ts';
import { makeFolder } from '../platform/files.ts';
import { withMemory } from '../questions/memory.ts';
import { attemptFiles } from '../store/attempt-files.ts';
import { refuseClaim, takeClaims } from '../store/claim-files.ts';
import type { Current, LivePlan } from '../store/live-plan.ts';
import { withPlanLock } from '../store/plan-writes.ts';
import { closeQuestion, writeQuestion } from '../store/question-files.ts';
import { addToThread } from '../store/threads.ts';
import type { Hint } from '../store/watch.ts';
import { Jobs } from './jobs.ts';
import type { Lesson } from './save-notes.ts';
import { StateFileScanner } from './state-file-scanner.ts';
import { WriteThrottle } from './write-throttle.ts';

/** One cycle at a time: events go into the core, its decisions are made durable, and only then are they carried out. */
export class Engine {
  readonly state: State;
  readonly jobs: Jobs;
  readonly throttle = new WriteThrottle();
  /** Gets the answers that must be acted on before the core hears of them, if it ever does. */
  onLooseAnswer: (question: Question & { answer: string }) => void = () => {};
  onLesson: (lesson: Lesson) => void = () => {};
  readonly #context: RunContext;
  readonly #plan: LivePlan;
  readonly #scanner: StateFileScanner;
  readonly #wake: () => void;
  #posted: CoreEvent[] = [];
  #effects: Effect[] = [];
  #planHinted = false;
  #claimsHinted = true;

  constructor(context: RunContext, plan: LivePlan, settings: Settings, wake: () => void) {
    const { overview, archived } = plan.view;
    this.state = createState(settings, { tasks: overview.tasks, revision: overview.revision ?? 0, archived });
    this.jobs = new Jobs(context, wake);
    this.#scanner = new StateFileScanner(context);
    this.#context = context;
    this.#plan = plan;
    this.#wake = wake;
  }

  readonly hint = (hint: Hint): void => {
    this.#planHinted ||= hint.about === 'plan';
    this.#claimsHinted ||= hint.about === 'claims';
    this.#scanner.take(hint);
    this.#wake();
  };

  get hasPosts(): boolean {
    return this.#posted.length > 0;
  }

  /** When the next dismissed question comes back. */
  get nextReturn(): number | undefined {
    // On another branch nothing is looked at, and a time that has passed would keep the loop spinning.
    return this.#plan.trouble ? undefined : this.#scanner.nextReturn;
  }

  post(event: CoreEvent): void {
    this.#posted.push(event);
    this.#wake();
  }

  async open(unfinished: readonly UnfinishedAttempt[]): Promise<void> {
    for (const { id, taskId, ownsResult } of unfinished) if (ownsResult) this.jobs.own(id, taskId);
    const { repository } = this.#context;
    const mayPayTwice = repository && [...this.state.graph.tasks.values()].some(mayHaveLanded);
    const commits = mayPayTwice ? await landingsSeen(repository) : undefined;
    const results = this.#lookForResults().flatMap((event) => (event.type === 'resultAppeared' ? [event.found] : []));
    // Under the lock, since these results may add tasks.
    await withPlanLock(this.#context.layout, async () => {
      this.#decide({ type: 'opened', here: new Set(unfinished.map(({ id }) => id)), results });
      if (commits) this.#decide({ type: 'landingsSeen', commits });
      await this.#refresh(true);
      this.#commit();
    });
  }

  /** Returns whether anything was decided. */
  async cycle(): Promise<boolean> {
    const thorough = this.#planHinted;
    this.#planHinted = false;
    await this.#refresh(thorough);
    // The user's folder shows another branch, so whatever has ended waits to be told.
    if (this.#plan.trouble?.cause === 'branch') return this.#commit();

    const events = [
      ...this.#posted.splice(0),
      ...this.jobs.collect(),
      ...this.#lookForResults(),
      ...this.#lookForAnswers(),
      ...this.#lookForClaims(),
    ];
    const step = (): boolean => {
      for (const event of events) this.#decide(event);
      this.#decide({ type: 'spent', usd: this.#context.meter.spentUsd });
      this.#decide({ type: 'dispatch' });
      return this.#commit();
    };
    if (!events.some(addsTasks)) return step();
    // `taskbus add` numbers its task under the same lock, so no id is given twice.
    return withPlanLock(this.#context.layout, async () => {
      await this.#refresh(true);
      return step();
    });
  }

  /** Brings the overview up to date, unless it is broken or on another branch. */
  async write(): Promise<void> {
    if (!this.#plan.lagging) return;
    await withPlanLock(this.#context.layout, async () => {
      if (await this.#refresh(true)) this.#wake();
      this.#commit();
      this.#plan.write(this.#current());
    });
    this.throttle.wrote(Date.now());
  }

  async #refresh(thorough: boolean): Promise<boolean> {
    const view = await this.#plan.refresh(this.#current(), thorough);
    if (view) {
      this.#decide({
        type: 'planChanged',
        tasks: view.overview.tasks,
        revision: view.overview.revision ?? 0,
        archived: view.archived,
      });
      this.#scanner.planChanged();
    }
    const paused = this.#plan.trouble !== undefined;
    if (paused !== this.state.paused) this.#decide({ type: 'paused', paused });
    return view !== undefined;
  }

  #decide(event: CoreEvent): void {
    const { effects } = decide(this.state, event, Date.now());
    for (const effect of effects) this.#effects.push(effect);
    // A save that is merged before the commit must not undo what was just decided.
    if (effects[0]?.type === 'record') this.#plan.markUnwritten(effects[0].tasks);
  }

  /** What a restart would look for exists before the log speaks of it, and nothing starts until the log does. */
  #commit(): boolean {
    const { layout, emit } = this.#context;
    const effects = this.#withMemory(this.#effects.splice(0));
    const changed = new Map<string, Task>();
    for (const effect of effects) {
      if (effect.type === 'record') for (const task of effect.tasks) changed.set(task.taskId, task);
      else if (effect.type === 'startAttempt') makeFolder(attemptFiles(layout, effect.order.id).folder);
      else if (effect.type === 'ask') writeQuestion(layout, effect.question);
      else if (effect.type === 'note') addToThread(layout, effect.taskId, effect.entry);
      else if (effect.type === 'learn') this.onLesson(effect);
    }
    if (changed.size > 0) this.#plan.log([...changed.values()], this.state.revision);
    for (const effect of effects) {
      if (effect.type === 'report') emit(effect.event);
      else if (effect.type === 'closeQuestion') closeQuestion(layout, effect.id, effect.why);
      else if (effect.type === 'refuseClaim') refuseClaim(layout, effect.id, effect.reason);
      else if (effect.type === 'stopJob') this.jobs.stop(effect.id);
      else if (effect.type !== 'record' && effect.type !== 'ask' && effect.type !== 'note' && effect.type !== 'learn') {
        this.jobs.start(effect, this.state.graph, this.#plan.view.overview);
      }
    }
    return effects.length > 0;
  }

  /** A question that the person has decided before is written with its answer, and nobody is told of it. */
  #withMemory(effects: Effect[]): Effect[] {
    const { layout, catalog } = this.#context;
    const posed = new Map<string, Question>();
    return effects.flatMap((effect): Effect | [] => {
      if (effect.type === 'ask') {
        const question = withMemory(layout, catalog.config, effect.question);
        posed.set(question.id, question);
        if (question.settled_by) this.hint({ about: 'questions' });
        return { ...effect, question };
      }
      if (effect.type !== 'report' || effect.event.type !== 'question_asked') return effect;
      const question = posed.get(effect.event.question.id) ?? effect.event.question;
      return question.settled_by ? [] : { ...effect, event: { ...effect.event, question } };
    });
  }

  #lookForResults(): CoreEvent[] {
    return this.#scanner.results(this.state.graph.tasks, this.state.archived, (taskId) => this.jobs.owns(taskId));
  }

  #lookForAnswers(): CoreEvent[] {
    return this.#scanner.answers(this.state.graph.tasks).flatMap((question): CoreEvent[] => {
      const isScreened = !needsScreening(question, question.answer, this.#context.catalog.config.clarity);
      if (isScreened && question.taskId !== undefined && question.kind !== 'proposal')
        return [{ type: 'answered', question, answer: question.answer }];
      this.onLooseAnswer(question);
      return [];
    });
  }

  #lookForClaims(): CoreEvent[] {
    const requests = this.#claimsHinted ? takeClaims(this.#context.layout) : [];
    this.#claimsHinted = false;
    return requests.map(({ id, holder, taskId }) => ({ type: 'claimed', id, holder, taskId }));
  }

  #current(): Current {
    return { tasks: this.state.graph.tasks, revision: this.state.revision };
  }
}

function addsTasks(event: CoreEvent): boolean {
  const source =
    event.type === 'attemptEnded' ? event.ending : event.type === 'resultAppeared' ? event.found : undefined;
  return source !== undefined && 'result' in source && Boolean(source.result.planned_subtasks?.length);
}
