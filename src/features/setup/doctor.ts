import { type Diagnosis, fine } from '../../base/diagnosis.ts';
import { TaskbusError } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { runCheck } from '../../checks/run-check.ts';
import type { Check, Config } from '../../core/catalog/catalog.ts';
import { findRepository, requireIdentity, requireRecentGit } from '../../git/repository.ts';
import { findProgram } from '../../platform/find-program.ts';
import { sandboxUnavailable } from '../../platform/sandbox.ts';
import { check } from '../../project/edit/check.ts';
import type { Layout } from '../../store/layout.ts';
import { readPlan } from '../../store/plan-file.ts';
import { runnerFindings } from './doctor-runners.ts';

const MOST_OUTPUT_LINES = 8;
const NOT_FOUND = /\(exit code 127\)$/;

export interface DoctorReport {
  /** No finding is an error. */
  ok: boolean;
  findings: Diagnosis[];
}

export interface DoctorOptions {
  skipChecks?: boolean;
  /** Checks may take minutes, so each finding is reported as soon as it is made. */
  onFinding?(finding: Diagnosis): void;
}

/** Whether a run could work here, and how to fix what would stop it. No model is called. */
export async function doctor(layout: Layout, options: DoctorOptions = {}): Promise<DoctorReport> {
  const findings: Diagnosis[] = [];
  for await (const finding of examine(layout, options)) {
    findings.push(finding);
    options.onFinding?.(finding);
  }
  return { ok: findings.every(({ state }) => state !== 'error'), findings };
}

async function* examine(layout: Layout, { skipChecks }: DoctorOptions): AsyncIterable<Diagnosis> {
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
  yield* runnerFindings(catalog.value, errors.length === 0 ? readPlan(layout).overview.tasks : [], layout.root);
  yield await sandboxFinding(config);
  if (config.checks.length === 0) {
    const remedy = 'Add one to .state/config.yaml, such as "checks: { test: npm test }".';
    yield { topic: 'checks', state: 'warning', text: 'There is none, so changes land untested.', remedy };
  }
  for (const one of config.checks) {
    if (skipChecks || one.on_demand) yield fine('checks', `${one.name} was not run.`);
    else yield await checkFinding(one, layout.root, config);
  }
}

async function gitFinding(root: string): Promise<Diagnosis> {
  const repository = await findRepository(root);
  if (!repository) {
    const [cause, remedy] = findProgram('git')
      ? ['This folder is in no git repository with a commit', 'Run `git init` if need be, and make a first commit.']
      : ['There is no git on the PATH', 'Install git.'];
    return { topic: 'git', state: 'warning', text: `${cause}, so tasks run in place, one at a time.`, remedy };
  }
  try {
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

async function checkFinding(one: Check, folder: string, { setup }: Config): Promise<Diagnosis> {
  const { name, timeout } = one;
  const { outcome, details } = await runCheck(one, { folder, signal: new AbortController().signal }, undefined);
  if (outcome === 'pass') return fine('checks', `${name} passes.`);
  const [command, ...lines] = details.split('\n');
  const output = [command, ...lines.slice(-MOST_OUTPUT_LINES)].join('\n');
  const finding = { topic: 'checks', state: 'warning', output } as const;
  if (outcome === 'timeout') {
    const remedy = `See that it ends by itself and does not watch files, or raise checks.${name}.timeout.`;
    return { ...finding, text: `${name} did not end in ${timeout} s.`, remedy };
  }
  if (NOT_FOUND.test(details)) {
    const remedy = `${setup ? `Run \`${setup}\`` : 'Install it'}, or fix checks.${name} in .state/config.yaml.`;
    // A worktree gets `setup`, which may bring the program.
    return {
      ...finding,
      state: setup ? 'warning' : 'error',
      text: `${name} needs a program that is not there.`,
      remedy,
    };
  }
  const remedy = `${setup ? `If \`${setup}\` does not fix that, have` : 'Have'} it fixed first: taskbus run "make the checks pass"`;
  return { ...finding, text: `${name} fails before any task has changed anything.`, remedy };
}
