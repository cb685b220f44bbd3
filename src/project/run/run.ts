import { formatProblem, refusal, TaskbusError } from '../../base/problem.ts';
import { headline, shellWord } from '../../base/text.ts';
import type { PeriodicJob } from '../../coordinator/background-tasks.ts';
import { routeByRule } from '../../core/catalog/routes.ts';
import type { Settings } from '../../core/engine/state.ts';
import { isOthers } from '../../core/plan/identity.ts';
import type { AnsweredQuestion } from '../../core/question/question.ts';
import { isAnswered, isApprovedByRunning, isOpen } from '../../core/question/question.ts';
import type { RunSummary } from '../../core/report/run-event.ts';
import type { Delegation, Question, RequestOptions, Task } from '../../generated/formats.ts';
import { findRepository, type Repository, requireIdentity, switchToNewBranch } from '../../git/repository.ts';
import { shieldRunFolder } from '../../git/shield-run-folder.ts';
import { saveAnswers } from '../../questions/answer.ts';
import type { Layout } from '../../store/layout.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { readQuestions, removeQuestion } from '../../store/question-files.ts';
import { saveRequest } from '../../store/waiting-requests.ts';
import { features } from '../features.ts';
import { choreJobs } from './chores.ts';
import { mayNeedAttempt, refuseWorkInWorktrees, requireRunners } from './preflight.ts';
import { chosenIn, submit } from './requests.ts';
import { asCoordinator, isRunUnderWay } from './run-lock.ts';
import { intentOf, type RunIntent, type RunOptions } from './run-options.ts';
import { Session } from './session.ts';

const JOBS_IN_GIT = 4;

/** Works until nothing can move. Throws a TaskbusError, with nothing changed, if the run cannot start. */
export async function run(layout: Layout, options: RunOptions = {}): Promise<RunSummary> {
  if (routeByRule(options.request ?? '') === 'status' && !chosenIn(options) && !options.revises) {
    throw refusal('That asks for the status, which needs no run.', 'Use `status`.');
  }
  // The options are checked twice: here to refuse before anything changes, and again once the lock is held.
  const { request, requestId } = intentOf(layout, options);
  const mayHandOver =
    (request ?? requestId) !== undefined && !options.watch && !options.inPlace && options.branch === undefined;
  if (!mayHandOver || !isRunUnderWay(layout)) return runHere(layout, options);
  const { followRequest } = await import('./follow-request.ts');
  const followed = await followRequest(
    layout,
    request === undefined ? { taskId: requestId } : { id: saveRequest(layout, request, optionsOfRequest(options)).id },
    options,
  );
  if ('exit_code' in followed) return followed;
  // The other run has ended first, so this one does the rest.
  return run(layout, { ...options, ...followed, holdPlans: !options.yes });
}

function optionsOfRequest({ mode, flow, revises }: RunOptions): RequestOptions {
  return { mode, flow, revises };
}

function runHere(layout: Layout, options: RunOptions): Promise<RunSummary> {
  const since = new Date().toISOString();
  return asCoordinator(layout, 'run', async () => {
    const intent = intentOf(layout, options);
    const { catalog, tasks, request } = intent;
    const save = () => (request === undefined ? undefined : saveRequest(layout, request, optionsOfRequest(options)));
    let saved = save();
    const found = options.inPlace && options.branch === undefined ? undefined : await findRepository(layout.root);
    const repository = options.inPlace ? undefined : found;
    if (repository) shieldRunFolder(repository);
    else refuseWorkInWorktrees(tasks);
    try {
      requireRunners(catalog, delegationsOf(intent), !repository);
    } catch (error) {
      throw saved ? withSavedNote(error) : error;
    }
    // A run that cannot start must not leave the user on a new branch.
    if (repository && options.branch !== undefined) await requireIdentity(repository);
    if (options.branch !== undefined) {
      // The request's spare copy belongs to a branch, and must not stay behind on the old one.
      if (saved) removeQuestion(layout, saved.id);
      await startBranch(layout, found, options.branch);
      saved = save();
    }
    const budgetUsd = options.budgetUsd ?? catalog.config.budget_usd;
    const { signal, onEvent, keepGoing } = options;
    return Session.run(
      {
        layout,
        catalog,
        repository,
        budgetUsd,
        keepGoing,
        isRun: true,
        notify: catalog.config.notify,
        signal,
        onEvent,
      },
      (session) => work(session, intent, options, { saved, since }),
    );
  });
}

function withSavedNote(error: unknown): unknown {
  const [problem] = error instanceof TaskbusError ? error.problems : [];
  if (!problem) return error;
  const saved = 'Your request is saved: `taskbus run` takes it up, and `taskbus requests` lists it.';
  return refusal(problem.message, [problem.remedy, saved].filter(Boolean).join(' '));
}

async function work(
  session: Session,
  intent: RunIntent,
  options: RunOptions,
  { saved, since }: { saved?: AnsweredQuestion; since: string },
): Promise<RunSummary> {
  const { context, signal } = session;
  const { layout, catalog, workspaces, meter } = context;
  const jobs = options.jobs ?? (workspaces.inPlace ? 1 : (catalog.config.jobs ?? JOBS_IN_GIT));
  context.emit({
    type: 'run_started',
    run: session.name,
    jobs,
    in_place: workspaces.inPlace,
    budget_usd: meter.budget.usd,
  });
  for (const warning of intent.warnings) context.notice(formatProblem(warning));
  for (const { taskId, progress } of intent.leftAlone)
    context.emit({
      type: 'notice',
      taskId,
      text: `This is a request of ${progress?.requested_by}, so it is left alone. --only ${taskId} takes it on, and --everyone takes all such.`,
    });
  await session.recover();

  const questions = readQuestions(layout).questions.filter((question) => isOpen(question));
  const mayResume = questions.some((question) => question.kind === 'plan' || isAnswered(question));
  if (options.watch || mayResume || intent.tasks.some(mayNeedAttempt))
    await session.prepare(
      {
        quoted: options.document,
        task: firstTask(intent),
        jobs,
        isTriaged: intent.request !== undefined && !intent.chosen && !options.revises,
      },
      options.watch,
    );
  // Whoever repeats a request and can be asked may only want to see its plan again.
  const asksAgain = options.ask !== undefined && intent.requestId !== undefined && !options.yes;
  if (!options.holdPlans && !asksAgain) await approveSavedPlans(layout, intent, questions);

  const ask =
    options.ask &&
    (async (question: Question, withdrawn = signal) =>
      signal.aborted ? undefined : options.ask?.(question, AbortSignal.any([signal, withdrawn])));
  const submitted = saved && !signal.aborted ? await submit(context, saved, { signal, ask }) : undefined;
  const requestId = submitted && 'task' in submitted ? submitted.task.taskId : intent.requestId;
  const answer = submitted && 'task' in submitted ? submitted.answer : undefined;
  const isManual = catalog.config.autonomy === 'manual' && !options.only?.length;
  const unclear = submitted && 'question' in submitted ? submitted.question : undefined;
  return session.coordinate({
    settings: {
      jobs,
      approvePlans: options.yes === true,
      keepGoing: options.keepGoing,
      person: intent.person,
      scope: scopeOf(intent, isManual ? undefined : requestId, options),
    },
    watch: options.watch,
    periodicJobs: await periodicJobsOf(session, options),
    requestId,
    answer,
    waiting:
      isManual && answer === undefined
        ? `Autonomy is manual, so only tasks that you name run: taskbus run --only ${requestId ? shellWord(requestId) : '<id>'}`
        : unclear &&
          `Nothing was started, because the request is unclear. Answer with: taskbus answer ${shellWord(unclear.id)} "…"`,
    ask,
    async resubmit(question) {
      // A run that is about one thing takes the requests that are handed to it, and leaves older ones waiting.
      const isOurs = !intent.scope || options.watch || (question.asked_at ?? '') >= since;
      if (!isOurs || isOthers(question, intent.person) || signal.aborted) return undefined;
      if (question.request === undefined) context.notice(`Taking up the request "${headline(question.answer, 80)}".`);
      const taken = await submit(context, question, { signal });
      return taken && 'task' in taken && catalog.config.autonomy !== 'manual' ? taken.task.taskId : undefined;
    },
    commitsState: () => true,
  });
}

/** A new request has no task yet, so one stands in for it. */
function firstTask({ request, tasks }: RunIntent): Task | undefined {
  if (request === undefined) return tasks.find(mayNeedAttempt);
  return { taskId: '010:feat:request', status: 'Pending', description: request };
}

async function periodicJobsOf({ context, signal, finished }: Session, options: RunOptions): Promise<PeriodicJob[]> {
  const active = { context, signal, finished, watch: options.watch === true, takesNewWork: !options.only?.length };
  const added = await Promise.all(features().map((feature) => feature.periodicJobs?.(active) ?? []));
  return [...added.flat(), ...choreJobs(active)];
}

function scopeOf({ scope }: RunIntent, requestId: string | undefined, { watch, only }: RunOptions): Settings['scope'] {
  // Under `--watch`, tasks that are added later run too.
  if (watch && requestId !== undefined && !only?.length) return undefined;
  return scope && requestId !== undefined ? { ...scope, roots: [requestId] } : scope;
}

/** A plan that was saved for approval is approved by the user's next run of it. */
function approveSavedPlans(layout: Layout, { tasks }: RunIntent, questions: readonly Question[]): Promise<void> {
  const byId = new Map(tasks.map((task) => [task.taskId, task]));
  const plans = questions.filter(
    (question) => isApprovedByRunning(question) && isOpen(question, byId) && !isAnswered(question),
  );
  return saveAnswers(layout, plans, 'approve', { implied: true });
}

/** Lists the delegations whose runners must work. A request counts too, since triage is pointless if no mode can run. */
function delegationsOf({ tasks, request, chosen, catalog }: RunIntent): (Delegation | undefined)[] {
  const planned = tasks.filter(mayNeedAttempt).map((task) => task.delegation_details);
  const hasOtherRunner = [...catalog.modes.values()].some((mode) => mode.runner !== undefined);
  return request === undefined || (!chosen && hasOtherRunner) ? planned : [...planned, chosen];
}

async function startBranch(layout: Layout, repository: Repository | undefined, branch: string): Promise<void> {
  if (!repository) throw refusal('--branch needs a git repository with a commit.');
  // A killed run's unwritten changes are kept per branch, so they are written to the file before the switch.
  await editPlan(layout, ({ overview }) => ({ overview, value: undefined }));
  await switchToNewBranch(repository, branch);
}
