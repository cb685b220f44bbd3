import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { LIMITS } from '../../base/limits.ts';
import { valueOrThrow } from '../../base/problem.ts';
import { someOf } from '../../base/text.ts';
import { parseOverview } from '../../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { gitList, nulSeparated, tryGit } from '../../git/git.ts';
import { registerMergeDriver } from '../../git/merge/register-merge-driver.ts';
import { makeFolder, readIfPresent, writeDurably } from '../../platform/files.ts';
import { packageFile } from '../../platform/package-files.ts';
import { modelAccess } from '../../runners/builtin.ts';
import { installedClis, mayLackLicence } from '../../runners/clis/cli-runner.ts';
import { AGENT_CLIS } from '../../runners/clis/known.ts';
import { layoutOf } from '../../store/layout.ts';
import { PlanMemory } from '../../store/plan-memory.ts';
import { isPrivate, restorePrivateCopy, updatePrivateCopy } from '../../store/private-copy.ts';
import { detectCommands, type ProjectCommands } from './detect/detect-commands.ts';
import { CONFIG_MODELINE, OVERVIEW_SCHEMA, pointEditorsAtSchemas } from './editor-schemas.ts';
import { makePrivate } from './private.ts';
import { quietStateGaps } from './quiet-state.ts';
import { roorooNotes } from './rooroo.ts';

export interface InitReport {
  /** Relative to the project. A folder ends in a slash. */
  created: string[];
  /** Files that were there already, and are unchanged. */
  kept: string[];
  /**
   * The runner and the commands written into a new config; none if the config was kept. `test` and `lint` each join
   * the checks of that kind into one command.
   */
  detected: { runner?: string; setup?: string; test?: string; lint?: string };
  /** The command of each check in a new config, by its name. */
  checks: Record<string, string>;
  notes: string[];
}

const CONFIG = '.state/config.yaml';
const NO_RUNNER =
  'No agent was found: no ANTHROPIC_API_KEY, and no claude, codex, gemini or opencode on the PATH. `taskbus doctor` says how to get one.';
const KEEP_COMMENT = '\n## Caches that stay between runs of the checks. Other build output is removed first.\n';
const PATHS_COMMENT =
  '\n## A check is skipped if a change touches only what its `paths` exclude with `!`. Remove them if it needs those files.\n';
const UNPROVEN_COMMENT =
  '\n## A change that cannot be proven waits for you. With `land`, it lands and is marked as unproven.\n';
const SETTINGS_FILE = /(^|\/)(\.env([._-][^/]+)?|[^/]+\.env|\.dev\.vars)$/;
const NOT_FOR_TESTS = /example|sample|template|prod|staging|backup|\.bak$/;
const FOLDERS = 'tasks specs design docs reports questions knowledge modes flows archive journal'.split(' ');

/** Makes whatever a project lacks and overwrites nothing, so it is safe to repeat, as in a teammate's clone. */
export async function initProject(root: string, options: { private?: boolean } = {}): Promise<InitReport> {
  restorePrivateCopy(root);
  const overview = readIfPresent(join(root, OVERVIEW_FILE), LIMITS.overviewBytes);
  // A file of that name may belong to something else, and then this folder cannot be a project.
  if (overview) valueOrThrow(parseOverview(overview, { skipGraph: true }));

  const report: InitReport = { created: [], kept: [], detected: {}, checks: {}, notes: [] };
  const isKeptOut = options.private || isPrivate(layoutOf(root));
  if (isKeptOut) report.notes.push(await makePrivate(root));
  for (const folder of FOLDERS) {
    if (makeFolder(join(root, '.state', folder))) report.created.push(`.state/${folder}/`);
  }

  // Otherwise the tasks of a deleted plan would look as if a stale save had dropped them, and be restored.
  if (!overview) new PlanMemory(layoutOf(root)).forget();

  const commands = await detectCommands(root);
  // A key or a server is a choice already made, and the built-in agent needs no line in the config.
  const runner = modelAccess() ? undefined : installedClis()[0];
  const files = {
    [OVERVIEW_FILE]: `${JSON.stringify({ $schema: OVERVIEW_SCHEMA, project_name: basename(resolve(root)), goal: '', tasks: [] }, null, 2)}\n`,
    [CONFIG]: CONFIG_MODELINE + withRunner(template('config.yaml'), runner) + commandSettings(commands),
    // npm leaves a file named .gitignore out of a package.
    '.state/.gitignore': template('gitignore'),
  };
  for (const [file, text] of Object.entries(files)) {
    const present = lstatSync(join(root, file), { throwIfNoEntry: false }) !== undefined;
    if (!present) writeDurably(join(root, file), text);
    report[present ? 'kept' : 'created'].push(file);
  }
  await pointEditorsAtSchemas(root, report);
  report.notes.push(...roorooNotes(root));

  const driver = isKeptOut ? { created: [], kept: [], notes: [] } : await registerMergeDriver(root);
  for (const key of ['created', 'kept', 'notes'] as const) report[key].push(...(driver?.[key] ?? []));
  if (!driver) {
    report.notes.push('This is not a git repository, so tasks will run in place and nothing will be committed.');
  }

  if (driver && !isKeptOut) closeGaps(root, report);
  updatePrivateCopy(layoutOf(root));
  if (report.created.includes(CONFIG)) {
    if (runner && mayLackLicence(runner)) report.notes.push(`The runner is ${runner}. ${AGENT_CLIS[runner].login}`);
    if (runner) report.detected.runner = runner;
    else if (!modelAccess()) report.notes.push(NO_RUNNER);
    for (const key of ['setup', 'test', 'lint'] as const) if (commands[key]) report.detected[key] = commands[key];
    for (const { name, run } of commands.checks) report.checks[name] = run;
    report.notes.push(...commands.notes);
    if (driver && !isKeptOut)
      report.notes.push('Commit these files before the first run, so that the checks and your teammates have them.');
    if (driver) report.notes.push(...(await unignored(root, commands.leaves)), ...(await uncopied(root)));
  }
  return report;
}

function closeGaps(root: string, report: InitReport): void {
  for (const { file, what, remedy, apply } of quietStateGaps(root)) {
    const isNew = !existsSync(join(root, file));
    apply?.();
    if (!apply) report.notes.push(`${what} ${remedy}`);
    else if (isNew) report.created.push(file);
    else report.notes.push(`Added the files that taskbus writes to ${file}.`);
  }
}

function template(name: string): string {
  return readFileSync(packageFile('.state-template', name), 'utf8');
}

function withRunner(config: string, runner: string | undefined): string {
  return runner ? config.replace(/^# runner: anthropic/m, `runner: ${runner}`) : config;
}

/** The last section of the config. What was not detected appears as an example in a comment. */
function commandSettings({ setup, checks, keep }: ProjectCommands): string {
  const yaml = (value: object): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
  const entries = checks.map(({ name, ...check }) => [name, check.fix || check.paths ? check : check.run]);
  const example = (value: object): string => yaml(value).replace(/^(?=.)/gm, '# ');
  return (
    (setup ? yaml({ setup }) : example({ setup: 'npm ci' })) +
    (checks.length > 0
      ? (checks.some(({ paths }) => paths) ? PATHS_COMMENT : '') +
        yaml({ checks: Object.fromEntries(entries) }) +
        (keep.length > 0 ? KEEP_COMMENT + yaml({ keep }) : '') +
        UNPROVEN_COMMENT +
        yaml({ unproven: 'ask' })
      : example({ checks: { lint: { run: 'npm run lint', fix: 'npm run format' }, test: 'npm test' } }))
  );
}

async function unignored(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const { stdout } = await tryGit(root, ['check-ignore', '-z', '--stdin'], { input: nulSeparated(paths) });
  const ignored = stdout.toString().split('\0');
  return paths
    .filter((path) => !ignored.includes(path))
    .map((path) => {
      const remedy = path.endsWith('/') ? 'Add it to .gitignore.' : 'Once it exists, commit or ignore it.';
      return `git does not ignore ${path}, so it could become part of a task's change. ${remedy}`;
    });
}

/** The line is offered and not written, because it hands the files' secrets to every agent. */
async function uncopied(root: string): Promise<string[]> {
  const ignored = await gitList(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const files = ignored.filter((path) => SETTINGS_FILE.test(path) && !NOT_FOR_TESTS.test(basename(path)));
  if (files.length === 0) return [];
  const line = `copy: ${stringify(files, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim()}`;
  return [
    `Worktrees will have no ${someOf(files)}, which git ignores. If the checks need that, and agents may read it, add to ${CONFIG}: ${line}`,
  ];
}
