import assert from 'node:assert/strict';
import { loadCatalog } from '../../src/catalog/load-catalog.ts';
import { modeOf } from '../../src/catalog/parse-mode.ts';
import { writesProject } from '../../src/core/catalog/catalog.ts';
import { decide } from '../../src/core/engine/decide.ts';
import { nextWake } from '../../src/core/engine/schedule/dispatch.ts';
import { createState } from '../../src/core/engine/state.ts';
import { messagesTo } from '../../src/core/plan/messages.ts';
import { isClosed, isDone } from '../../src/core/plan/statuses.ts';
import { packageFile } from '../../src/platform/package-files.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { accepted } from './parsed.ts';

export { task } from './rig.ts';

const MOST_EVENTS = 5000;

/** The defaults with the shipped modes and flows, since that folder has no `.state`. */
export const shippedCatalog = accepted(loadCatalog(layoutOf(packageFile('schemas'))));

/**
 * Plays the world around `decide()`, with no process, file or clock. Each script is given a job and says how it ends:
 * - `agent`: fields laid over a Done result, or `{ ending }` for any other Ending. A `run` step may give `{ passed }`.
 * - `checks`: an outcome, or a CheckVerdict.
 * - `land`: a Landing, or nothing for what a sound change would get.
 * - `review`: the closing review's result, or nothing for no verdict.
 * `person(question)` gives an answer, or nothing to leave it open. `pick(jobs)` chooses which job ends next.
 * `config` lies over the defaults, `flows` and `modes` over the shipped ones, and the rest over the run's settings.
 * With `slow`, the checks say that they will take a while.
 * With `watch`, a common cause clears once nothing runs.
 * Every start is held to the rules: never before its dependencies, never twice, never beyond `jobs`.
 * After every event, a closed task has no job and no open question.
 */
export function simulate(options) {
  return new Simulator(options);
}

class Simulator {
  now = 0;
  /** The jobs under way, and all that ever began: `{ kind, id, taskId, step, mode, tier, runner, number, at, … }`. */
  running = [];
  begun = [];
  questions = [];
  /** Thread entries, each with its `taskId`. */
  notes = [];
  events = [];
  /** The texts of the messages that were sent to running attempts. */
  sent = [];
  #scripts;
  #settings;
  #open = new Map();
  #slow = [];
  #runs = 0;
  #sent = 0;

  constructor({ tasks, config = {}, flows = {}, modes = {}, agent, checks, land, review, person, pick, ...settings }) {
    const own = Object.entries(modes).map(([slug, mode]) => [slug, modeOf(slug, { prompt: '', ...mode }, 'project')]);
    const catalog = {
      config: { ...shippedCatalog.config, ...config, retry: { ...shippedCatalog.config.retry, ...config.retry } },
      flows: new Map([...shippedCatalog.flows, ...Object.entries(flows)]),
      modes: new Map([...shippedCatalog.modes, ...own]),
    };
    this.#scripts = { agent, checks, land, review, person, pick };
    this.#settings = { catalog, jobs: 1, inPlace: false, budgetUsd: 10, approvePlans: true, ...settings };
    this.#start({ tasks, revision: 0 });
  }

  get attempts() {
    return this.begun.filter(({ kind }) => kind === 'attempt');
  }

  get landings() {
    return this.begun.filter(({ kind }) => kind === 'landing');
  }

  get openQuestions() {
    return [...this.#open.values()];
  }

  get tasks() {
    return [...this.state.graph.tasks.values()];
  }

  task(taskId) {
    return this.state.graph.tasks.get(taskId);
  }

  statuses() {
    return Object.fromEntries(this.tasks.map(({ taskId, status }) => [taskId, status]));
  }

  /** Goes on until nothing can move, or `until()` holds. */
  run(until = () => false) {
    while (!until() && this.step());
    return this;
  }

  /** Answers a question, ends a job or sleeps out a backoff. False if there is none of these. */
  step() {
    for (const question of this.#open.values()) {
      const text = this.#scripts.person?.(question);
      if (text === undefined) continue;
      this.send({ type: 'answered', question: { ...question, answer: text } });
      return true;
    }
    const wakesAt = nextWake(this.state);
    if (this.running.length > 0) this.end(this.#scripts.pick?.(this.running) ?? this.running[0]);
    else if (this.state.fault && this.#settings.watch) this.send({ type: 'faultCleared' });
    else if (wakesAt === undefined) return false;
    else {
      this.now = wakesAt;
      this.send();
    }
    return true;
  }

  /** Ends a job as `deed` says, or else as its script does. */
  end(job, deed) {
    this.running = this.running.filter((other) => other !== job);
    const { id, kind } = job;
    const said =
      deed ?? this.#scripts[{ attempt: 'agent', checks: 'checks', landing: 'land', review: 'review' }[kind]]?.(job);
    if (kind === 'review') return this.send({ type: 'reviewEnded', id, result: said, usage: [] });
    if (kind === 'attempt')
      return this.send({
        type: 'attemptEnded',
        id,
        ending: endingOf(job, said),
        usage: [],
        input: said?.input,
        heard: said?.heard,
      });
    if (kind === 'checks') {
      const verdict = typeof said === 'object' ? said : { outcome: said ?? 'pass', reason: `test: ${said ?? 'pass'}` };
      if (job.overlaps && (verdict.outcome !== 'pass' || verdict.fixed)) verdict.undecided = true;
      return this.send({ type: 'checksEnded', id, verdict });
    }
    const sound = job.needsApproval ? { kind: 'checked', diffStat: '1 file' } : { kind: 'landed', commit: id };
    return this.send({ type: 'landingEnded', id, landing: said ?? sound });
  }

  answer(taskId, text) {
    const question = [...this.#open.values()].find((open) => open.taskId === taskId);
    assert.ok(question, `${taskId} has no open question`);
    return this.send({ type: 'answered', question: { ...question, answer: text } });
  }

  /** As an IDE agent that asks for work: this task, or the most urgent. */
  claim(taskId, holder = 'ide') {
    return this.send({ type: 'claimed', id: `claim-${this.#sent}`, holder, taskId });
  }

  /** As someone who saves a result file that no attempt was asked for. */
  writeResult(taskId, fields) {
    const found = { taskId, digest: `by-hand-${this.#sent}`, result: { taskId, status: 'Done', ...fields } };
    return this.send({ type: 'resultAppeared', found });
  }

  /** As a person who edits the overview: changes a task's fields, or adds the task. */
  edit(taskId, fields) {
    const tasks = new Map(this.state.graph.tasks).set(taskId, { ...this.task(taskId), ...fields });
    const { revision, archived } = this.state;
    return this.send({ type: 'planChanged', tasks: [...tasks.values()], revision, archived });
  }

  /** As after SIGKILL: only what was recorded is left. Attempts live on, and checks and landings do not. */
  restart() {
    this.running = this.running.filter(({ kind, stopped }) => kind === 'attempt' && !stopped);
    this.#start({ tasks: JSON.parse(JSON.stringify([...this.recorded.values()])), revision: this.state.revision });
    return this;
  }

  /** Gives the core any events, and then lets it fill its slots. */
  send(...events) {
    assert.ok(++this.#sent < MOST_EVENTS, 'The run does not end.');
    for (const event of [...events, { type: 'dispatch' }]) {
      if (event.type === 'planChanged') this.recorded = new Map(event.tasks.map((one) => [one.taskId, one]));
      for (const effect of decide(this.state, event, this.now)) this.#carryOut(effect);
    }
    this.#assertClosedTasksAreStill();
    const id = this.#slow.shift();
    return id === undefined ? this : this.send({ type: 'checksSlow', id });
  }

  #assertClosedTasksAreStill() {
    for (const { taskId, status, progress } of this.tasks.filter(isClosed)) {
      assert.ok(
        !this.running.some((job) => job.taskId === taskId && !job.stopped),
        `${taskId} is ${status} with a job`,
      );
      assert.ok(
        !this.openQuestions.some((open) => open.taskId === taskId),
        `${taskId} is ${status} with an open question`,
      );
      assert.equal(progress?.running ?? progress?.question ?? progress?.proposals, undefined);
    }
  }

  #start(plan) {
    this.recorded = new Map(plan.tasks.map((one) => [one.taskId, one]));
    this.state = createState({ ...this.#settings, token: `run${++this.#runs}` }, { ...plan, archived: new Set() });
    this.send({ type: 'opened', here: new Set(this.running.map(({ id }) => id)), results: [] });
  }

  #carryOut(effect) {
    const { type, id, order, task } = effect;
    if (type === 'record') for (const one of effect.tasks) this.recorded.set(one.taskId, one);
    else if (type === 'startAttempt') {
      const messages = order.isAuthor ? messagesTo(this.state.graph, this.task(order.taskId)) : [];
      this.#begin({ ...order, ...order.work, messages, kind: 'attempt' });
    } else if (type === 'runChecks') {
      const step = task.progress.detour?.step ?? task.progress.step;
      const overlaps = effect.mayOverlap && this.#settings.slow;
      this.#begin({ kind: 'checks', id, taskId: task.taskId, step, which: effect.which, overlaps });
      if (overlaps) this.#slow.push(id);
    } else if (type === 'land') this.#begin({ ...effect, kind: 'landing', taskId: task.taskId });
    else if (type === 'review') this.#begin({ kind: 'review', id, taskId: task.taskId });
    else if (type === 'tell') this.sent.push(...effect.messages.map(({ text }) => text));
    else if (type === 'stopJob') for (const job of this.running) job.stopped ||= job.id === id;
    else if (type === 'ask') {
      this.questions.push(effect.question);
      this.#open.set(effect.question.id, effect.question);
    } else if (type === 'closeQuestion') this.#open.delete(id);
    else if (type === 'note') this.notes.push({ taskId: effect.taskId, ...effect.entry });
    else if (type === 'report') this.events.push(effect.event);
  }

  #begin(job) {
    const { taskId, kind, branch, number } = job;
    for (const dependency of this.task(taskId).dependencies ?? [])
      assert.ok(isDone(this.task(dependency)), `${taskId} started before ${dependency}`);
    const judgesBeside = (other) => other.overlaps && job.edit && !writesProject(job.edit);
    const conflicts = (other) =>
      !judgesBeside(other) && (branch === undefined || other.branch === undefined || other.branch === branch);
    assert.ok(!this.running.some((other) => other.taskId === taskId && conflicts(other)), `${taskId} started twice`);
    if (kind === 'attempt') {
      assert.ok(!this.begun.some((other) => other.taskId === taskId && other.number === number), 'a number came twice');
      assert.ok(
        this.recorded.get(taskId).progress.running.some(({ id }) => id === job.id),
        'started unrecorded',
      );
    }
    const begun = { ...job, at: this.now };
    this.running.push(begun);
    this.begun.push(begun);
    const slots = this.running.filter(
      (other) => other.kind !== 'landing' && other.kind !== 'review' && !other.holder,
    ).length;
    assert.ok(slots <= this.#settings.jobs, `${slots} jobs at once`);
  }
}

function endingOf(
  { id, taskId, command, stopped },
  { ending, passed, output = '', input: _, heard: __, ...fields } = {},
) {
  if (stopped) return { kind: 'interrupted', reason: 'It was stopped.' };
  if (ending) return ending;
  if (command !== undefined && fields.outcome === undefined) return { kind: 'exit', passed: passed ?? true, output };
  return { kind: 'result', result: { taskId, status: 'Done', ...fields }, digest: id };
}
