import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, refusal } from '../base/problem.ts';
import { readIfPresent } from '../platform/files.ts';
import { endChildGroup, endGroup, identify, isAlive, type ProcessIdentity, watchAlive } from '../platform/processes.ts';
import { type Slot, takeSlot } from '../platform/slots.ts';
import { endWithStrays, newMark, type Origin } from '../platform/strays.ts';
import { IS_POSIX } from '../platform/system.ts';
import { keepTrimmed, trim } from '../platform/trim-output.ts';
import { wrapped } from '../platform/wrapper.ts';
import { type AttemptFiles, writeScratch } from '../store/attempt-files.ts';
import type { Program } from './runner.ts';

/** An adopted process is not our child, so its exit has to be polled for. */
const ADOPTED_POLL_MS = 100;

/** What `attempt.json` says of the process. The first release wrote only its identity. */
export type StartedProcess = ProcessIdentity & Partial<Pick<Origin, 'mark' | 'folder'>>;

export interface AttemptProcess {
  adopted: boolean;
  exited: Promise<void>;
  /** Ends the process and everything that it started. */
  end(): Promise<void>;
  /** Undefined if it was ended before it could exit. */
  exitCode(): number | undefined;
  /** Lets this coordinator exit while the process goes on. */
  detach(): void;
}

/** Starts the program in a group of its own. It begins only once `record` and its pid are in the attempt's folder. */
export async function startProcess(
  program: Program,
  cwd: string,
  files: AttemptFiles,
  record: object,
): Promise<AttemptProcess> {
  const slot = await takeSlot();
  try {
    return await startInSlot(program, cwd, files, record, slot);
  } catch (error) {
    slot.release();
    throw error;
  }
}

async function startInSlot(
  program: Program,
  cwd: string,
  files: AttemptFiles,
  record: object,
  slot: Slot,
): Promise<AttemptProcess> {
  const { mark, env: marked } = newMark();
  const tethered = program.tethered === true && IS_POSIX;
  const command = wrapped([program.file, ...program.args], files, { tethered });
  const child = await spawnDetached(command, cwd, { ...program.env, ...slot.env, ...marked }).catch((error) => {
    throw refusal(`${program.file} could not be started: ${messageOf(error)}`);
  });
  const { pid = 0 } = child;
  let [running, hasEnded] = [true, false];
  const exited = once(child, 'exit').then(() => {
    running = false;
  });
  const leader = identify(pid) ?? { pid, started: '' };
  slot.giveTo(pid);
  try {
    writeScratch(files.record, JSON.stringify({ ...record, process: { ...leader, mark, folder: cwd } }));
    child.stdin.write('go\n');
  } catch (error) {
    child.stdin.end();
    throw error;
  }
  if (!IS_POSIX) child.stdin.end();
  const stopTrimming = keepTrimmed([files.stdout, files.stderr], pid);
  return {
    adopted: false,
    exited,
    async end() {
      const leftNothing = await endWithStrays({ mark, leader, folder: cwd }, running, () =>
        endChildGroup(pid, running ? exited : undefined),
      );
      hasEnded = true;
      stopTrimming();
      if (leftNothing) slot.recycle();
      else slot.release();
    },
    exitCode: () => exitCodeIn(files),
    detach() {
      // Its slot may be another attempt's by now.
      if (hasEnded) return;
      // The wrapper takes the trimming over when its input closes.
      stopTrimming();
      child.stdin.end();
      child.unref();
      slot.release(pid);
    },
  };
}

/** The wrapper needs nothing that execa adds, and that would take a tenth of an instant task's time. */
async function spawnDetached(
  [file = '', ...args]: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<ChildProcessByStdio<Writable, null, null>> {
  const child = spawn(file, args, { cwd, env, stdio: ['pipe', 'ignore', 'ignore'], detached: true, windowsHide: true });
  await once(child, 'spawn');
  // The wrapper may have ended before it is written to.
  child.stdin.on('error', () => {});
  return child;
}

/** Ends a process that another coordinator started, and all that it started. */
export async function endStarted({ mark, folder = '', ...leader }: StartedProcess): Promise<void> {
  if (mark === undefined) return endGroup(leader);
  await endWithStrays({ mark, leader, folder }, isAlive(leader), () => endGroup(leader));
}

export function adoptProcess(identity: StartedProcess, files: AttemptFiles): AttemptProcess {
  let left = false;
  const lives = watchAlive(identity);
  const wait = async (): Promise<void> => {
    while (!left && !hasExitCode(files) && lives()) await delay(ADOPTED_POLL_MS);
    if (left) await new Promise(() => {});
  };
  return {
    adopted: true,
    exited: wait(),
    async end() {
      await endStarted(identity);
      trim([files.stdout, files.stderr]);
    },
    exitCode: () => exitCodeIn(files),
    detach: () => {
      left = true;
    },
  };
}

export function isRunning(identity: ProcessIdentity, files: AttemptFiles): boolean {
  return !hasExitCode(files) && isAlive(identity);
}

function hasExitCode(files: AttemptFiles): boolean {
  return existsSync(files.exitCode) && exitCodeIn(files) !== undefined;
}

function exitCodeIn(files: AttemptFiles): number | undefined {
  const text = readIfPresent(files.exitCode)?.toString() ?? '';
  return text.endsWith('\n') ? Number(text) : undefined;
}
