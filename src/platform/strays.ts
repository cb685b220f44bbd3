import { randomUUID } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { headline } from '../base/text.ts';
import { apiKeys, mask } from './api-keys.ts';
import { packageFile } from './package-files.ts';
import {
  commandOf,
  familyOf,
  isAlive,
  type ListedProcess,
  listProcesses,
  outputOf,
  type ProcessIdentity,
  procText,
  signalProcess,
} from './processes.ts';

/** A command that taskbus started. A stray is a process that it started in turn, and that has left its group. */
export interface Origin {
  /** Every process that the command starts inherits this, in its environment. */
  mark: string;
  leader: ProcessIdentity;
  folder: string;
}

const VARIABLE = 'TASKBUS_STARTED_BY';
const GRACE_MS = 2000;
const POLL_MS = 20;
/** No system goes through all of its pids in this many seconds. */
const BRIEFLY_SECONDS = 2;
const TICKS_PER_SECOND = 100;
/** These start on demand, and then serve other tasks and the user too. */
const SHARED_HELPER =
  /^(\S*\/)?(gpg-agent|dirmngr|keyboxd|sccache|watchman|adb|bazel\(|ssh: |tmux|git\S* .*(fsmonitor--daemon|credential-cache|gc |maintenance ))|GradleDaemon|KotlinCompileDaemon|mvnd\.home/;

/** The marks of the processes that a search has just read. Commands that run side by side would each read them all. */
const marksRead = { since: 0, byPid: new Map<number, string>() };
const listeners = new Set<(text: string) => void>();

/** Tells `listener` of each process that a command leaves running. Returns the function that ends this. */
export function onSurvivor(listener: (text: string) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A command that runs within another keeps the outer mark too. */
export function newMark(): { mark: string; env: NodeJS.ProcessEnv } {
  const mark = randomUUID();
  return { mark, env: { [VARIABLE]: [process.env[VARIABLE], mark].filter(Boolean).join(',') } };
}

/** The variables of a command whose daemons are meant to outlive it. */
export const UNMARKED: NodeJS.ProcessEnv = { [VARIABLE]: undefined };

/**
 * Ends the strays that are certainly the command's, and names those that only seem to be. `endGroup` ends the command
 * itself. If that `isRunning`, its children are listed first, while their parents still show whose they are. Returns
 * whether there were none.
 */
export async function endWithStrays(
  origin: Origin,
  isRunning: boolean,
  endGroup: () => Promise<void>,
): Promise<boolean> {
  const before = isRunning ? straysOf(origin).certain : [];
  await endGroup();
  const { certain, suspected } = straysOf(origin);
  const strays = [...new Map([...before, ...certain].map((one) => [one.pid, one])).values()];
  const helpers = strays.filter(({ pid }) => SHARED_HELPER.test(commandOf(pid)));
  const spared = familyOf(strays, (one) => helpers.includes(one) || isOwnDaemon(one.pid));
  const doomed = strays.filter((one) => !spared.includes(one));
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    const signalled = doomed.filter((one) => isAlive(one) && signalProcess(one.pid, signal));
    for (let waited = 0; waited < GRACE_MS && signalled.some(isAlive); waited += POLL_MS) await delay(POLL_MS);
  }
  for (const { pid } of [...doomed, ...helpers, ...suspected].filter(isAlive)) {
    const command = headline(mask(commandOf(pid), apiKeys()), 80);
    const text = `Process ${pid} (${command}) began while a command ran in ${origin.folder}, and still runs. If it is not needed: kill ${pid}`;
    for (const listener of listeners) listener(text);
  }
  return strays.length + suspected.length === 0;
}

function straysOf({ mark, leader, folder }: Origin): { certain: ListedProcess[]; suspected: ListedProcess[] } {
  if (performance.now() - marksRead.since > 1000)
    Object.assign(marksRead, { since: performance.now(), byPid: new Map() });
  const younger = processesSince(leader, (pid) => marksRead.byPid.get(pid)?.includes(mark) !== false);
  const environments = environmentsOf(younger);
  for (const [pid, environment] of environments)
    if (environment.includes(`${VARIABLE}=`)) marksRead.byPid.set(pid, environment);
  // Once the leader has gone, a session with its id may be a later process's.
  const isLeaderAlive = younger.some(({ pid, started }) => pid === leader.pid && started === leader.started);
  const family = familyOf(
    younger,
    ({ pid, session }) => environments.get(pid)?.includes(mark) === true || (isLeaderAlive && session === leader.pid),
  );
  // A daemon may clear its environment, or write its title over it.
  const isSuspect = (one: ListedProcess): boolean =>
    !family.includes(one) &&
    !environments.get(one.pid)?.includes(`${VARIABLE}=`) &&
    join(folderOf(one.pid), sep).startsWith(join(folder, sep)) &&
    (one.parent === 1 || one.session === leader.pid || /^\S*systemd\b/.test(commandOf(one.parent))) &&
    !commandOf(one.pid).includes(packageFile('dist'));
  const isOutside = ({ pid, group }: ListedProcess): boolean => group !== leader.pid && pid !== process.pid;
  return {
    certain: family.filter(isOutside),
    suspected: process.platform === 'linux' ? younger.filter(isOutside).filter(isSuspect) : [],
  };
}

/** Every command ends with this search, so after a short one only the pids given out since are read. */
function processesSince({ pid: first, started }: ProcessIdentity, wanted: (pid: number) => boolean): ListedProcess[] {
  if (process.platform !== 'linux') return listProcesses();
  const boot = started.slice(0, started.indexOf(':') + 1);
  const ticks = started.slice(boot.length);
  const age = Number.parseFloat(procText('/proc/uptime')) - Number(ticks) / TICKS_PER_SECOND;
  const last = Number(procText('/proc/sys/kernel/ns_last_pid'));
  const isBrief = age > -1 && age < BRIEFLY_SECONDS && last >= first;
  return listProcesses(isBrief ? { first, last, wanted } : undefined).filter(
    (one) => one.started.startsWith(boot) && (one.ticks ?? 0) >= Number(ticks),
  );
}

function environmentsOf(processes: readonly ListedProcess[]): Map<number, string> {
  if (process.platform === 'linux') return new Map(processes.map(({ pid }) => [pid, procText(`/proc/${pid}/environ`)]));
  const lines = processes.length > 0 ? outputOf('ps', ['-xEww', '-o', 'pid=,command='])?.split('\n') : [];
  return new Map(lines?.map((line) => [Number.parseInt(line, 10), line]));
}

/** The daemon that talks to the workers serves other attempts too, and leaves by itself. */
function isOwnDaemon(pid: number): boolean {
  return commandOf(pid).includes(packageFile('dist', 'daemon.js'));
}

function folderOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return '';
  }
}
