import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../base/problem.ts';
import { manifestText } from '../../project/read/manifests.ts';
import type { ProjectCommands } from './project-commands.ts';

type Installer = 'npm' | 'pnpm' | 'yarn';

const LOCK_FILES: [file: string, installer: Installer][] = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
];

export function detectNode(root: string): ProjectCommands {
  const text = manifestText(root, 'package.json');
  if (text === undefined) return {};
  let manifest: Record<string, unknown>;
  try {
    manifest = Object(JSON.parse(text));
  } catch (error) {
    return { notes: [`package.json cannot be read, so no commands were taken from it: ${messageOf(error)}`] };
  }
  const script = (name: string): string => String(Object(manifest.scripts)[name] ?? '').trim();
  const { installer, setup } = installation(root, String(manifest.packageManager ?? ''));
  const installs =
    ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'].some(
      (key) => Object.keys(Object(manifest[key])).length > 0,
    ) || installer !== 'npm';
  const tests = script('test') !== '' && !script('test').includes('no test specified');
  return {
    setup: installs ? setup : undefined,
    test: tests ? `${installer} test` : undefined,
    ...(script('lint') ? { lint: `${installer} run lint`, fix: lintFix(installer, script) } : {}),
    leaves: installs && installer !== 'yarn' ? ['node_modules/'] : [],
    notes: /--watch(All)?(\s|$)|react-scripts test$/.test(script('test'))
      ? ['The test script watches for changes and may never end. Give checks.test a command that runs once.']
      : [],
  };
}

/** If the project has no lock file, setup must not write one, or it would become part of the first task's change. */
function installation(root: string, declared: string): { installer: Installer; setup: string } {
  const named = /^(npm|pnpm|yarn)@/.exec(declared)?.[1] as Installer | undefined;
  const lock = nearestLock(root, named);
  const installer = named ?? lock?.installer ?? 'npm';
  switch (installer) {
    case 'npm':
      // A lock file in a parent folder may belong to an unrelated package, and `npm ci` would then fail.
      return { installer, setup: lock?.folder === root ? 'npm ci' : 'npm install --no-package-lock' };
    case 'pnpm':
      return { installer, setup: `pnpm install ${lock ? '--frozen-lockfile' : '--no-lockfile'}` };
    case 'yarn': {
      const modern = /^yarn@(?!1\.)/.test(declared) || existsSync(join(lock?.folder ?? root, '.yarnrc.yml'));
      if (modern) return { installer, setup: lock ? 'yarn install --immutable' : 'yarn install' };
      return { installer, setup: `yarn install ${lock ? '--frozen-lockfile' : '--no-lockfile'}` };
    }
  }
}

/** A package in a monorepo has its lock file further up, though never outside the repository. */
function nearestLock(root: string, only: Installer | undefined): { folder: string; installer: Installer } | undefined {
  const folders = [root];
  for (let folder = root; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
    if (dirname(folder) === folder) {
      folders.length = 1;
      break;
    }
    folders.push(dirname(folder));
  }
  for (const folder of folders) {
    for (const [file, installer] of LOCK_FILES) {
      if ((only ?? installer) === installer && existsSync(join(folder, file))) return { folder, installer };
    }
  }
  return undefined;
}

function lintFix(installer: Installer, script: (name: string) => string): string | undefined {
  const named = ['lint:fix', 'lint-fix', 'fix:lint', 'fix'].find(script);
  if (named) return `${installer} run ${named}`;
  // A flag reaches only the last command of a script, so the script must be a single one.
  const lint = /[&|;]/.test(script('lint')) ? '' : script('lint');
  const withFlag = `${installer} run lint ${installer === 'npm' ? '-- ' : ''}`;
  if (/^(eslint|oxlint|standard|xo)\b/.test(lint)) return `${withFlag}--fix`;
  if (/^biome (check|lint)\b/.test(lint)) return `${withFlag}--write`;
  return script('format') ? `${installer} run format` : undefined;
}
