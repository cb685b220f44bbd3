import { awaitReport, handOver, taskOfAttempt } from '../attempts/claimed.ts';
import { closingReview } from '../attempts/consultations/closing-review.ts';
import type { RunContext } from '../attempts/context.ts';
import { type AttemptRecord, readAttempt, writesTaskFile } from '../attempts/record.ts';
import { adoptAttempt, deliver, type JobResult, runAttempt } from '../attempts/run-attempt.ts';
import type { Effect } from '../core/engine/events.ts';
import type { Graph } from '../core/plan/graph.ts';
import type { Overview } from '../generated/formats.ts';
import { runnerNamed } from '../runners/runners.ts';
import { attemptFiles, sendMessages } from '../store/attempt-files.ts';
import { timed } from '../workspaces/phases.ts';
import { land, runChecks } from './land.ts';
import { refileWork } from './refile.ts';

type JobEffect = Extract<Effect, { type: 'startAttempt' | 'adoptAttempt' | 'runChecks' | 'land' | 'review' }>;

/** Starts and stops attempts, checks and landings, and holds their results until the engine collects them. */
export class Jobs {
  /** An error that no task is to blame for, such as a full disk. It ends the run. */
  failure: { error: unknown } | undefined;
  readonly #context: RunContext;
  readonly #wake: () => void;
  readonly #running = new Map<string, AbortController>();
  /** The task whose file in the user's folder each attempt is writing, or may have written. */
  readonly #owned = new Map<string, string>();
  readonly #away = new Set<string>();
  #results: (JobResult & { id: string })[] = [];

  constructor(context: RunContext, wake: () => void) {
    this.#context = context;
    this.#wake = wake;
  }

  get running(): string[] {
    return [...this.#running.keys()];
  }

  get hasResults(): boolean {
    return this.#results.length > 0;
  }

  /** Whether the attempt is claimed, and its holder has not reported. */
  isAway(attemptId: string): boolean {
    return this.#away.has(attemptId);
  }

  own(attemptId: string, taskId: string): void {
    this.#owned.set(attemptId, taskId);
  }

  owns(taskId: string): boolean {
    return [...this.#owned.values()].includes(taskId);
  }

  start(effect: JobEffect, graph: Graph, project: Overview): void {
    const id = effect.type === 'startAttempt' ? effect.order.id : effect.id;
    const controller = new AbortController();
    this.#running.set(id, controller);
    this.#work(effect, graph, project, controller.signal)
      .then((result) => this.#results.push({ ...result, id }))
      .catch((error: unknown) => {
        this.failure ??= { error };
      })
      .finally(() => {
        this.#running.delete(id);
        this.#away.delete(id);
        this.#wake();
      });
  }

  stop(id: string): void {
    this.#running.get(id)?.abort();
  }

  tell({ id, runner, messages }: Extract<Effect, { type: 'tell' }>): void {
    const { layout, catalog } = this.#context;
    if (runner === undefined) return;
    if (runnerNamed(catalog.config, runner).hearsMessages) sendMessages(attemptFiles(layout, id), messages);
    else this.stop(id);
  }

  /** Stops watching. The attempts go on, for the next coordinator to adopt. */
  leave(): void {
    for (const controller of this.#running.values()) controller.abort('leave');
  }

  collect(): JobResult['event'][] {
    return this.#results.splice(0).map(({ id, event, before }) => {
      before?.();
      this.#owned.delete(id);
      return event;
    });
  }

  async #work(effect: JobEffect, graph: Graph, project: Overview, signal: AbortSignal): Promise<JobResult> {
    const id = effect.type === 'startAttempt' ? effect.order.taskId : 'task' in effect ? effect.task.taskId : '';
    const subject = graph.tasks.get(id);
    if (subject?.progress?.former_ids) await refileWork(this.#context, subject, graph);
    switch (effect.type) {
      case 'startAttempt': {
        const { order } = effect;
        const task = graph.tasks.get(order.taskId);
        if (!task) throw new Error(`The plan has no task ${order.taskId}.`);
        const isClaim = order.holder !== undefined;
        if (((isClaim && !order.worktree) || task.progress?.in_place) && writesTaskFile(order))
          this.own(order.id, order.taskId);
        if (!isClaim) return runAttempt(this.#context, order, { task, graph, project }, signal);
        const handed = await handOver(this.#context, order, { task, graph, project });
        return 'event' in handed ? handed : this.#awaitClaim(handed, graph, signal);
      }
      case 'adoptAttempt': {
        const record = readAttempt(this.#context.layout, effect.id);
        if (record?.order.holder !== undefined) return this.#awaitClaim(record, graph, signal);
        return adoptAttempt(this.#context, effect.id, signal);
      }
      case 'runChecks':
        return {
          event: await timed(this.#context.emit, { phase: 'checks', taskId: id }, () =>
            runChecks(this.#context, effect, signal, (event) => {
              this.#results.push({ event, id: effect.id });
              this.#wake();
            }),
          ),
        };
      case 'review':
        return { event: await closingReview(this.#context, effect, signal) };
      case 'land':
        return {
          event: await timed(this.#context.emit, { phase: 'checks', taskId: id }, () =>
            land(this.#context, effect, signal),
          ),
        };
    }
  }

  async #awaitClaim(record: AttemptRecord, graph: Graph, signal: AbortSignal): Promise<JobResult> {
    const { id } = record.order;
    const task = taskOfAttempt(graph.tasks.values(), record.order);
    if (record.inPlace && task?.progress?.former_ids) await refileWork(this.#context, task, graph);
    const onAway = (away: boolean): void => {
      if (!away) this.#away.delete(id);
      else if (!this.#away.has(id) && this.#away.add(id)) this.#wake();
    };
    return deliver(this.#context, record, await awaitReport(this.#context, record, { task, signal, onAway }), signal);
  }
}
