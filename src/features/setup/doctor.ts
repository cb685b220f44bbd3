import { type Diagnosis, fine } from '../../base/diagnosis.ts';
import { formatProblem, TaskbusError } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { findRepository, requireIdentity, requireRecentGit } from '../../git/repository.ts';
import { findProgram } from '../../platform/find-program.ts';
import { findHeadFile } from '../../platform/git-head.ts';
import { sandboxUnavailable } from '../../platform/sandbox.ts';
import { check } from '../../project/edit/check.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { isPrivate } from '../../store/private-copy.ts';
import { tryChecks } from './doctor-checks.ts';
import { runnerFindings } from './doctor-runners.ts';
import { quietStateGaps } from './quiet-state.ts';

export interface DoctorReport {
  /** No finding is an error. */
  ok: boolean;
  findings: Diagnosis[];
}

export interface DoctorOptions {
  skipChecks?: boolean;
  /** Makes one small paid call on each tier of each runner. */
  live?: boolean;
  /** Ends the check that is running. `doctor` then removes its folders, and throws the signal's reason. */
  signal?: AbortSignal;
  /** Checks may take minutes, so each finding is reported as soon as it is made. */
  onFinding?(finding: Diagnosis): void;
}

/** Whether a run could work here, and how to fix what would stop it. Only `live` calls a model. */
export async function doctor(layout: Layout, options: DoctorOptions = {}): Promise<DoctorReport> {
  const { signal = new AbortController().signal } = options;
  const findings: Diagnosis[] = [];
  const add = (finding: Diagnosis): void => {
    // A check that was stopped has not failed.
    signal.throwIfAborted();
    findings.push(finding);
    options.onFinding?.(finding);
  };
  for await (const finding of examine(layout, { ...options, signal })) add(finding);
  const catalog = loadCatalog(layout);
  const isGitUsable = !findings.some(({ topic, state }) => topic === 'git' && state === 'error');
  if (catalog.ok && isGitUsable && !options.skipChecks) await tryChecks(layout, catalog.value.config, add, signal);
  return { ok: findings.every(({ state }) => state !== 'error'), findings };
}

async function* examine(layout: Layout, { skipChecks, live, signal }: DoctorOptions): AsyncIterable<Diagnosis> {
  const errors = (await check(layout)).problems.filter(({ severity }) => severity === 'error');
  yield errors.length === 0
    ? fine('files', 'The plan and the config are valid.')
    : {
        topic: 'files',
        state: 'error',
        text: `The state files have ${plural(errors.length, 'error')}.`,
        remedy: 'Run `taskbus check`, which gives the line of each.',
      };
  yield await gitFinding(layout.root);
  const catalog = loadCatalog(layout);
  if (!catalog.ok) return;
  const { config } = catalog.value;
  // A misspelt `url` leaves a provider at its default address.
  for (const { remedy, ...warning } of catalog.warnings)
    yield { topic: 'files', state: 'warning', text: formatProblem(warning), remedy };

  const isCommitted = config.commit_state && !isPrivate(layout) && findHeadFile(layout.root) !== undefined;
  for (const { what, remedy, apply } of isCommitted ? quietStateGaps(layout.root) : [])
    yield {
      topic: 'files',
      state: 'warning',
      text: what,
      remedy: apply ? 'Run `taskbus init` again, and commit what it adds.' : remedy,
    };

  yield* runnerFindings(
    catalog.value,
    errors.length === 0 ? readPlan(layout).overview.tasks : [],
    layout.root,
    live ? signal : undefined,
  );
  yield await sandboxFinding(config);
  if (config.checks.length === 0) {
    const remedy = 'Add one to .state/config.yaml, such as "checks: { test: npm test }".';
    yield { topic: 'checks', state: 'warning', text: 'There is none, so changes land untested.', remedy };
  }
  for (const { name, on_demand } of config.checks)
    if (skipChecks || on_demand) yield fine('checks', `${name} was not run.`);
}

async function gitFinding(root: string): Promise<Diagnosis> {
  try {
    const repository = await findRepository(root);
    if (!repository) {
      const [cause, remedy] = findProgram('git')
        ? ['This folder is in no git repository with a commit', 'Run `git init` if need be, and make a first commit.']
        : ['There is no git on the PATH', 'Install git.'];
      return { topic: 'git', state: 'warning', text: `${cause}, so tasks run in place, one at a time.`, remedy };
    }
    await requireRecentGit(repository);
    await requireIdentity(repository);
    return fine('git', 'Tasks run in worktrees, and land as commits.');
  } catch (error) {
    const [problem] = error instanceof TaskbusError ? error.problems : [];
    if (!problem) throw error;
    return { topic: 'git', state: 'error', text: problem.message, remedy: problem.remedy };
  }
}

async function sandboxFinding({ sandbox }: Config): Promise<Diagnosis> {
  if (sandbox === 'off') return fine('sandbox', 'It is off in the config.');
  const obstacle = await sandboxUnavailable();
  if (obstacle === undefined) return fine('sandbox', 'It works. An agent CLI is confined only by its own settings.');
  const [state, text] =
    sandbox === 'on'
      ? (['error', 'The config demands one, and there is none.'] as const)
      : (['warning', 'Commands that a model wrote will run with none.'] as const);
  return { topic: 'sandbox', state, text, remedy: obstacle };
}
