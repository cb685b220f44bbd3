import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { messageOf, refusal } from '../base/problem.ts';
import { readIfPresent } from '../platform/files.ts';
import { endChildGroup, endGroup, identify, isAlive, type ProcessIdentity } from '../platform/processes.ts';
import { IS_POSIX } from '../platform/system.ts';
import { wrapped } from '../platform/wrapper.ts';
import { type AttemptFiles, writeScratch } from '../store/attempt-files.ts';
import type { Program } from './runner.ts';

/** An adopted process is not our child, so its exit has to be polled for. */
const ADOPTED_POLL_MS = 100;

export interface AttemptProcess {
  adopted: boolean;
  exited: Promise<void>;
  /** Ends the process and everything else in its group. */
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
  const tethered = program.tethered === true && IS_POSIX;
  const [file = '', ...args] = wrapped([program.file, ...program.args], files, { tethered });
  const child = execa(file, args, {
    cwd,
    env: program.env,
    extendEnv: false,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cleanup: false,
    reject: false,
    buffer: false,
    windowsHide: true,
  });
  const { pid } = child;
  if (pid === undefined) throw refusal(`${program.file} could not be started: ${messageOf(await child)}`);
  let running = true;
  const exited = once(child, 'exit').then(() => {
    running = false;
  });
  try {
    writeScratch(files.record, JSON.stringify({ ...record, process: identify(pid) }));
    child.stdin.write('go\n');
  } catch (error) {
    child.stdin.end();
    throw error;
  }
  if (!tethered) child.stdin.end();
  return {
    adopted: false,
    exited,
    end: () => endChildGroup(pid, running ? exited : undefined),
    exitCode: () => exitCodeIn(files),
    detach: () => child.unref(),
  };
}

export function adoptProcess(identity: ProcessIdentity, files: AttemptFiles): AttemptProcess {
  let left = false;
  const wait = async (): Promise<void> => {
    while (!left && isRunning(identity, files)) await delay(ADOPTED_POLL_MS);
    if (left) await new Promise(() => {});
  };
  return {
    adopted: true,
    exited: wait(),
    end: () => endGroup(identity),
    exitCode: () => exitCodeIn(files),
    detach: () => {
      left = true;
    },
  };
}

export function isRunning(identity: ProcessIdentity, files: AttemptFiles): boolean {
  return !(existsSync(files.exitCode) && exitCodeIn(files) !== undefined) && isAlive(identity);
}

function exitCodeIn(files: AttemptFiles): number | undefined {
  const text = readIfPresent(files.exitCode)?.toString() ?? '';
  return text.endsWith('\n') ? Number(text) : undefined;
}
