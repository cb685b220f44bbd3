import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

/** A process, told apart from a later one with the same pid by when it started. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

export interface ListedProcess extends ProcessIdentity {
  parent: number;
  group: number;
  /** Only Linux tells these. `ticks` counts from the boot to the start of the process. */
  session?: number;
  ticks?: number;
}

const POLL_MS = 20;
/** Looking for this many pids costs less than a listing of /proc. */
const PIDS_TRIED_SINGLY = 64;
let bootId: string | undefined;

/** Undefined if no live process has this pid. A zombie is not alive. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = startTime(pid);
  return started ? { pid, started } : undefined;
}

/** For a child that was spawned in this turn of the event loop, and may have exited already. Only Linux is asked. */
export function identifyChild(pid: number): ProcessIdentity {
  return { pid, started: (process.platform === 'linux' && linuxStatus(pid, { orZombie: true })?.started) || '' };
}

export function isAlive(identity: ProcessIdentity): boolean {
  return startTime(identity.pid) === identity.started;
}

/**
 * Makes an `isAlive` for polling. Outside Linux, a start time comes from a program that blocks, so it is asked for once:
 * no pid is given out again between two polls.
 */
export function watchAlive(identity: ProcessIdentity): () => boolean {
  let lives: boolean | undefined;
  return () => {
    if (lives === undefined || process.platform === 'linux') lives = isAlive(identity);
    else lives &&= isPidInUse(identity.pid);
    return lives;
  };
}

/** Windows has no process groups, but a process there keeps the pid of a parent that has exited. */
export function endOrphansOnWindows(parent: number, sinceMs: number): void {
  const fields =
    "($_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()) -join ' '";
  const listing = `Get-CimInstance Win32_Process -Filter ParentProcessId=${parent} | ForEach-Object { ${fields} }`;
  for (const line of outputOf('powershell', ['-NoProfile', '-Command', listing])?.split('\n') ?? []) {
    const [pid, itsParent, started = 0] = line.split(' ').map(Number);
    // An older one is the child of an earlier process with the same pid.
    if (itsParent === parent && started >= sinceMs) outputOf('taskkill', ['/pid', String(pid), '/T', '/F']);
  }
}

/**
 * Ends the process group of `leader` with SIGTERM, then with SIGKILL after `graceMs`. A group outlives its leader and
 * keeps the pid from being reused, so only a different live process with that pid means that the group is gone.
 */
export async function endGroup(leader: ProcessIdentity, graceMs = 2000): Promise<void> {
  const started = startTime(leader.pid);
  if (started !== undefined && started !== leader.started) return;
  if (process.platform === 'win32') {
    if (started !== undefined) outputOf('taskkill', ['/pid', String(leader.pid), '/T', '/F']);
    return;
  }
  if (process.platform === 'linux' && !leader.started.startsWith(currentBoot())) return;
  if (!signalGroup(leader.pid, 'SIGTERM')) return;
  for (let waited = 0; waited < graceMs && groupLives(leader.pid); waited += POLL_MS) await delay(POLL_MS);
  signalGroup(leader.pid, 'SIGKILL');
}

/**
 * Ends the group of a detached child of this process, whose identity needs no check. If the child still runs, pass its
 * `exit`: it then gets SIGTERM first, and `graceMs` to exit.
 */
export async function endChildGroup(pid: number, exit?: Promise<unknown>, graceMs = 2000): Promise<void> {
  if (process.platform === 'win32') {
    if (exit) outputOf('taskkill', ['/pid', String(pid), '/T', '/F']);
    return;
  }
  if (exit && signalGroup(pid, 'SIGTERM')) await Promise.race([exit, delay(graceMs, undefined, { ref: false })]);
  signalGroup(pid, 'SIGKILL');
}

/** Looks in /proc as well, because zombies accept signals and a container may have no process that reaps them. */
function groupLives(pid: number): boolean {
  if (!signalGroup(pid, 0)) return false;
  if (process.platform !== 'linux') return true;
  return listProcesses().some(({ group }) => group === pid);
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  // To kill(2), 0 and 1 mean this group and every process.
  if (!Number.isInteger(pid) || pid <= 1) return false;
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** The command lines of the processes above this one, nearest first. Only Linux tells them at no cost. */
export function commandsAbove(): string[][] {
  const commands: string[][] = [];
  try {
    for (let pid = process.ppid; process.platform === 'linux' && pid > 0; pid = linuxStatus(pid)?.parent ?? 0)
      commands.push(readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'));
  } catch {
    // The rest have ended, or are hidden from this user.
  }
  return commands;
}

/** Cheaper than `identify` on every system, and true of a later process with the same pid too. */
export function isPidInUse(pid: number): boolean {
  return process.platform === 'linux' ? linuxStatus(pid) !== undefined : signalProcess(pid, 0);
}

/** False if the process has gone, or is another user's. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return Number.isInteger(pid) && pid > 1 && process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** The live processes, or none on Windows. `among` spares Linux the reading of the other pids. */
export function listProcesses(among?: { first: number; last: number; wanted(pid: number): boolean }): ListedProcess[] {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') return linuxPids(among).flatMap((pid) => linuxStatus(pid) ?? []);
  return (outputOf('ps', ['-axo', 'pid=,ppid=,pgid=,state=,lstart=']) ?? '').split('\n').flatMap((line) => {
    const [, pid, parent, group, started] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*\S)/.exec(line) ?? [];
    return started ? [{ pid: Number(pid), parent: Number(parent), group: Number(group), started }] : [];
  });
}

/** The processes that `isRoot` picks, and all that descend from them. */
export function familyOf(all: readonly ListedProcess[], isRoot: (one: ListedProcess) => boolean): ListedProcess[] {
  const family = new Set(all.filter(isRoot));
  for (const { pid } of family) for (const other of all) if (other.parent === pid) family.add(other);
  return [...family];
}

function startTime(pid: number): string | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  if (process.platform === 'linux') return linuxStatus(pid)?.started;
  if (process.platform === 'win32') {
    return outputOf('powershell', ['-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`]);
  }
  const line = outputOf('ps', ['-o', 'state=,lstart=', '-p', String(pid)]);
  return line === undefined || line.startsWith('Z') ? undefined : line.replace(/^\S+\s+/, '');
}

function linuxPids({
  first = 1,
  last = Number.POSITIVE_INFINITY,
  wanted = (_pid: number): boolean => true,
} = {}): number[] {
  if (last - first < PIDS_TRIED_SINGLY)
    return Array.from({ length: last - first + 1 }, (_, at) => first + at).filter(
      (pid) => wanted(pid) && existsSync(`/proc/${pid}`),
    );
  return (existsSync('/proc/self') ? readdirSync('/proc').map(Number) : []).filter(
    (pid) => pid >= first && wanted(pid),
  );
}

function linuxStatus(pid: number, { orZombie = false } = {}): ListedProcess | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The program's name comes in brackets, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if ((fields[0] === 'Z' && !orZombie) || fields[0] === 'X') return undefined;
    // A thread can be looked up like a process, and differs in having no exit signal.
    if (fields[35] === '-1') return undefined;
    const [, parent = 0, group = 0, session] = fields.map(Number);
    return { pid, started: `${currentBoot()}${fields[19]}`, parent, group, session, ticks: Number(fields[19]) };
  } catch {
    return undefined;
  }
}

/** Linux counts start times from the boot, so they repeat from one boot to the next. */
function currentBoot(): string {
  try {
    bootId ??= `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)}:`;
  } catch {
    bootId = '';
  }
  return bootId;
}

export function outputOf(program: string, args: string[]): string | undefined {
  try {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return (
      execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', env, maxBuffer: 2 ** 26 }).trim() || undefined
    );
  } catch {
    return undefined;
  }
}

export function commandOf(pid: number): string {
  if (process.platform === 'linux') return procText(`/proc/${pid}/cmdline`).replaceAll('\0', ' ');
  return outputOf('ps', ['-ww', '-o', 'command=', '-p', String(pid)]) ?? '';
}

/** Empty for a process that has ended, or is another user's. */
export function procText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
