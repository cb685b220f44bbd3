import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, refusal } from '../base/problem.ts';
import { withoutApiKeys } from './api-keys.ts';

export interface SandboxedCommand {
  file: string;
  args: string[];
  /** To be added to the caller's environment. */
  env: Record<string, string>;
  /** Call once the program has ended, however it ended. */
  cleanUp(): Promise<void>;
}

// The runtime makes placeholder files in its own current folder, and a killed one leaves them there. So it starts in
// a scratch folder, and the command goes back to the caller's. It also exits with 0 on SIGTERM, which would pass for
// success: the shell stays in front of it and dies of the signal.
const LAUNCH = 'export TASKBUS_FOLDER="$PWD" TMPDIR="$1"; cd "$1" && shift && "$@"; exit $?';
const RETURN = 'cd "$TASKBUS_FOLDER" || exit 126; unset TASKBUS_FOLDER CLAUDE_CODE_TMPDIR;';
const PROBE_TIMEOUT_MS = 30_000;
const SANDBOX_ERRORS =
  /read-only file system|EROFS|operation not permitted|proxy|allowlist|EAI_AGAIN|ECONNREFUSED|connection refused/i;
const NOTE =
  '[Commands run in a sandbox: they may write only to the project and temporary folders, .git is read-only, and the ' +
  'network is closed but for the hosts under sandbox_allow in the config, which only a person can change.]';

let probed: Promise<string | undefined> | undefined;

interface SandboxOptions {
  workspace: string;
  /** More paths that may be written: absolute, under `~`, or relative to the workspace. */
  write: string[];
  /** The hosts that may be reached; `*.example.com` stands for its subdomains. */
  domains: string[];
}

/** Other programs run or obey these files later, outside the sandbox. */
const READ_ONLY = ['.git', '.gitmodules', '.mcp.json', '.vscode', '.idea', '.claude/commands', '.claude/agents'];
/** Services that would act outside the sandbox for whoever reaches their sockets under /run. */
const SERVICES = ['docker.sock', 'podman', 'containerd', 'dbus', 'bus', 'systemd/private'];
const CACHES = [
  'npm_config_cache',
  'GOCACHE',
  'GOLANGCI_LINT_CACHE',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'CCACHE_DIR',
  'ZIG_GLOBAL_CACHE_DIR',
];

/**
 * A program that runs the shell command in the sandbox, in whichever folder it is spawned. Spawn it detached, and stop
 * it by signalling its process group: everything that the command started ends with it.
 */
export async function sandboxed(command: string, options: SandboxOptions): Promise<SandboxedCommand> {
  const runtime = runtimeProgram();
  const home = await privateFolder();
  const scratches = join(home, 'run');
  const settings = JSON.stringify(sandboxSettings(options, scratches));
  await mkdir(scratches, { recursive: true });
  const scratch = await mkdtemp(`${scratches}/`);
  const file = join(scratch, 'settings.json');
  await writeFile(file, settings);
  return {
    file: '/bin/sh',
    args: ['-c', LAUNCH, 'sandbox', scratch, process.execPath, runtime, '-s', file, '-c', `${RETURN} ${command}`],
    // The runtime takes the command's TMPDIR from this variable.
    env: { ...cacheVariables(join(home, 'cache')), CLAUDE_CODE_TMPDIR: tmpdir() },
    cleanUp: () => rm(scratch, { recursive: true, force: true }),
  };
}

/** What to add to a failed command's output, if the sandbox may be why it failed. */
export function sandboxNote(output: string): string | undefined {
  return SANDBOX_ERRORS.test(output) ? NOTE : undefined;
}

/** Probes the sandbox once. Returns why it cannot run on this machine, with the remedy, or undefined if it can. */
export function sandboxUnavailable(): Promise<string | undefined> {
  probed ??= probe();
  return probed;
}

async function probe(): Promise<string | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return 'The sandbox needs Linux or macOS. On Windows, run taskbus in WSL 2.';
  }
  let program: SandboxedCommand | undefined;
  try {
    program = await sandboxed('true', { workspace: await privateFolder(), write: [], domains: [] });
    const env = { ...withoutApiKeys(), ...program.env };
    await promisify(execFile)(program.file, program.args, { cwd: tmpdir(), env, timeout: PROBE_TIMEOUT_MS });
    return undefined;
  } catch (error) {
    if (!program) return messageOf(error);
    const cause = (error as { stderr?: string }).stderr
      ?.trim()
      .split('\n')[0]
      ?.replace(/^Error: |\.$/g, '');
    return `The sandbox cannot start (${cause || 'it gave no answer'}). ${remedyFor(cause ?? '')}`;
  } finally {
    await program?.cleanUp();
  }
}

function remedyFor(errorText: string): string {
  if (process.platform === 'darwin') return 'Run taskbus outside any other sandbox.';
  return /not (installed|found|available)/.test(errorText)
    ? 'Install the packages bubblewrap, socat and ripgrep.'
    : 'Allow unprivileged user namespaces, which containers and AppArmor often forbid.';
}

function runtimeProgram(): string {
  try {
    return createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/dist/cli.js');
  } catch {
    throw new Error('@anthropic-ai/sandbox-runtime is missing. Install taskbus again, with its optional dependencies.');
  }
}

/** The folder's name is short because it holds sockets, and fixed so that build caches last between commands. */
async function privateFolder(): Promise<string> {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `taskbus-sb${user}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const found = await lstat(folder);
  if (found.isDirectory() && found.uid === user) return folder;
  throw new Error(`The sandbox needs ${folder}, which is not a folder of yours. Remove it, or set TMPDIR.`);
}

/** The runtime's settings. Only paths that exist are named, since it would make a placeholder for any other. */
function sandboxSettings({ workspace, write, domains }: SandboxOptions, scratches: string): object {
  // The runtime would read such a path as a glob, and silently leave the workspace read-only.
  if (/[*?[\]]/.test(workspace)) {
    throw refusal(
      `The sandbox cannot work in ${workspace}, because the path holds one of * ? [ ].`,
      'Rename the folder, or set "sandbox: off" in .state/config.yaml.',
    );
  }
  const temporary = existing([tmpdir(), '/tmp']);
  const extra = write.map((path) => resolve(workspace, path.replace(/^~(?=\/|$)/, homedir())));
  const { XDG_RUNTIME_DIR, SSH_AUTH_SOCK } = process.env;
  const services = ['/run', XDG_RUNTIME_DIR].flatMap((run) => (run ? SERVICES.map((name) => join(run, name)) : []));
  return {
    network: {
      allowedDomains: domains,
      deniedDomains: [],
      allowLocalBinding: true,
      // Ordinary tools (tsx, Python's multiprocessing) listen on Unix sockets, and on Linux it is all or none.
      allowUnixSockets: temporary,
      allowAllUnixSockets: process.platform === 'linux',
    },
    filesystem: {
      allowWrite: [...existing([workspace, ...extra]), ...temporary],
      denyWrite: [...existing(READ_ONLY.map((name) => join(workspace, name))), scratches],
      denyRead: existing(SSH_AUTH_SOCK ? [...services, SSH_AUTH_SOCK] : services),
    },
  };
}

/** Points tools' caches at `folder`, so that a sandboxed command cannot poison the user's own. */
function cacheVariables(folder: string): Record<string, string> {
  return Object.fromEntries(CACHES.map((name) => [name, join(folder, name.toLowerCase())]));
}

function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}
