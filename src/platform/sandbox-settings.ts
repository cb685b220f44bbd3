import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { refusal } from '../base/problem.ts';

export interface SandboxOptions {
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

/** The runtime's settings. Only paths that exist are named, since it would make a placeholder for any other. */
export function sandboxSettings({ workspace, write, domains }: SandboxOptions, scratches: string): object {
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
export function cacheVariables(folder: string): Record<string, string> {
  return Object.fromEntries(CACHES.map((name) => [name, join(folder, name.toLowerCase())]));
}

function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}
