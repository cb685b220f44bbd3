import { posix } from 'node:path';
import ignore from 'ignore';
import { harnessMatcher } from '../../checks/harness/files.ts';
import { isManifest, withOldSettings } from '../../checks/harness/manifests.ts';
import { namedScripts } from '../../checks/harness/scripts.ts';
import { type Difference, differences, readTexts, SUBMODULE_MODE, type TreeEntry } from '../../git/changes.ts';
import { git, gitList, tryGit } from '../../git/git.ts';
import { inProject } from '../../git/paths.ts';
import type { Repository } from '../../git/repository.ts';
import { editTree } from '../../git/trees.ts';
import type { Context } from './context.ts';

/** What a task's `verify` runs is often the very program that the task is about, unless it has such a name. */
const CHECKING_SCRIPT = /test|spec|check|verify|lint/i;
/** These may hold nothing but tool settings, so a new one is configuration. */
const SETTINGS_FILE = /(^|\/)(pyproject\.toml|setup\.cfg)$/;

/** The new code under the base's harness. */
export interface OldHarness {
  /** The harness files that the change edits, removes or adds as configuration, relative to the project. */
  files: string[];
  /** None of them is configuration, or a script that a command runs. */
  onlyTests: boolean;
  trees: string[];
}

/** Returns undefined if the change touches no harness, or only adds tests in new files. */
export async function oldHarnessOf(
  { repository, config }: Context,
  base: string,
  tree: string,
  verify: readonly string[],
): Promise<OldHarness | undefined> {
  const change = await differences(repository, base, tree);
  const kindOf = harnessMatcher(config);
  const read = async (path: string): Promise<string | undefined> => {
    const blob = await tryGit(repository.top, ['cat-file', 'blob', `${base}:${posix.join(repository.prefix, path)}`]);
    return blob.exitCode === 0 ? blob.stdout.toString() : undefined;
  };
  const commands = config.checks.filter(({ on_demand }) => !on_demand).map(({ run }) => run);
  const scripts = await namedScripts(commands, read);
  for (const path of await namedScripts(verify, read)) if (CHECKING_SCRIPT.test(path)) scripts.add(path);

  const restored: TreeEntry[] = [];
  const named: TreeEntry[] = [];
  const newTests: TreeEntry[] = [];
  let onlyTests = true;
  for (const difference of change) {
    const { kind, before } = difference;
    const path = inProject(repository, difference.path);
    const harness = (await hidesTrackedFiles(repository, difference, tree)) ? 'configuration' : kindOf(path);
    if (harness === 'test' && kind === 'added') {
      // A Rust module is named by the source file above it, which would not compile without it.
      if (!/(^|\/)src\/.*\.rs$/.test(path)) newTests.push(before);
      continue;
    }
    if (harness === 'helper') {
      if (kind !== 'added') named.push(before);
      continue;
    }
    const entry = harness ? before : isManifest(path) ? await withOldFields(repository, difference) : undefined;
    const isScript = kind !== 'added' && scripts.has(path);
    if (entry) restored.push(entry);
    else if (isScript) named.push(before);
    if (isScript || (entry && harness !== 'test')) onlyTests = false;
  }
  if (restored.length + named.length === 0) return undefined;

  // A helper, or a script that a check names, may be the code under test, whose old version would hide what the old
  // tests find.
  const variants = [named.length > 0 && [...restored, ...named], restored.length > 0 && restored];
  const trees = variants.flatMap((entries) => (entries ? editTree(repository, tree, [...newTests, ...entries]) : []));
  const files = [...restored, ...named].map(({ path }) => inProject(repository, path));
  return { files, onlyTests, trees: await Promise.all(trees) };
}

/** Linters skip what git ignores, even a file that is tracked. */
async function hidesTrackedFiles(repository: Repository, difference: Difference, tree: string): Promise<boolean> {
  const { path, kind, before } = difference;
  if (posix.basename(path) !== '.gitignore' || kind === 'deleted') return false;
  const old = ignore().add(kind === 'added' ? '' : await textOf(repository, before));
  const current = ignore().add(await textOf(repository, difference));
  const folder = path.slice(0, -'.gitignore'.length);
  const tracked = await gitList(repository.top, ['ls-tree', '-r', '-z', '--name-only', `${tree}:${folder}`]);
  return tracked.filter(ignore.isPathValid).some((file) => current.ignores(file) && !old.ignores(file));
}

async function textOf(repository: Repository, entry: TreeEntry): Promise<string> {
  return (await readTexts(repository, [entry], Infinity)).get(entry.path) ?? '';
}

/** Returns undefined if the change leaves the manifest's scripts and tool settings alone. */
async function withOldFields(repository: Repository, difference: Difference): Promise<TreeEntry | undefined> {
  const { path, kind, before, mode } = difference;
  if (kind !== 'modified' && !SETTINGS_FILE.test(path)) return undefined;
  if (kind === 'deleted' || [mode, before.mode].includes(SUBMODULE_MODE)) return before;
  const old = kind === 'added' ? '' : await textOf(repository, before);
  const current = await textOf(repository, difference);
  const text = withOldSettings(path, old, current);
  if (text === current) return undefined;
  return { path, mode, id: await git(repository.top, ['hash-object', '-w', '--stdin'], { input: text }) };
}
