import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../platform/package-files.ts';
import { startModelServer } from './model-server.ts';
import { demoScript, REQUEST, type Staging } from './script.ts';

/** Only these variables are inherited, so that no key, proxy or git setting reaches the demo. */
const INHERITED = /^(TERM|COLORTERM|NO_COLOR|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SystemRoot|windir|ComSpec|PATHEXT)$/i;
const IDENTITY = { 'user.name': 'taskbus demo', 'user.email': 'demo@example.com' };

export interface Demo {
  /** A copy of the example project. It is a git repository, unless this machine has no git. */
  root: string;
  request: string;
  /** The whole environment for the run, in place of the user's. */
  env: NodeJS.ProcessEnv;
  inGit: boolean;
  /** Stops the scripted model and removes the worktrees. The project stays. */
  close(): Promise<void>;
}

/** Sets the example project up in a temporary folder, with a scripted model that takes `paceMs` over each reply. */
export async function prepareDemo(staging: Omit<Staging, 'inGit'>): Promise<Demo> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'taskbus-demo-')));
  const root = join(scratch, 'hours');
  const home = join(scratch, 'home');
  mkdirSync(home);
  cpSync(packageFile('example'), root, { recursive: true });
  cpSync(packageFile('.state-template', 'gitignore'), join(root, '.state', '.gitignore'));

  const env = environmentFor(home);
  const git = (...args: string[]) => execa('git', args, { cwd: root, env, extendEnv: false });
  const inGit = await git('--version').then(
    () => true,
    () => false,
  );
  if (inGit) {
    await git('-c', 'init.defaultBranch=main', 'init', '--template=');
    for (const [key, value] of Object.entries(IDENTITY)) await git('config', key, value);
    await git('add', '--all');
    await git('commit', '--message', 'feat: add up a timesheet by project');
  }

  const server = await startModelServer(demoScript({ ...staging, inGit }));
  return {
    root,
    request: REQUEST,
    env: { ...env, ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: 'no-key-the-model-is-scripted' },
    inGit,
    async close() {
      await server.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
      if (inGit) await git('worktree', 'prune');
    },
  };
}

/** Replaces this process's whole environment, which the run and its children inherit. */
export function enterEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

function environmentFor(home: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
    HOME: home,
    USERPROFILE: home,
    XDG_CACHE_HOME: join(home, 'cache'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
}
