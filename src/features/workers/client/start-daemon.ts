import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { refusal } from '../../../base/problem.ts';
import { packageFile } from '../../../platform/package-files.ts';
import type { Assignment, Program } from '../../../runners/runner.ts';
import { writeScratch } from '../../../store/attempt-files.ts';
import { queueAddressOf } from '../requirements.ts';
import type { DaemonJob } from './daemon.ts';

let listening: Promise<string> | undefined;

/** The attempt's process on this machine is a proxy, which hands the job to the daemon and prints what comes back. */
export async function proxyProgram({
  config,
  mode,
  work,
  task,
  outcomes,
  files,
  budget,
  seconds,
}: Assignment): Promise<Program> {
  const job: DaemonJob = {
    attemptId: basename(files.folder),
    briefFile: files.brief,
    address: queueAddressOf(config),
    settings: { setup: task && config.setup, timeouts: config.timeouts },
    mode,
    work,
    task,
    outcomes,
    budget,
    seconds,
  };
  writeScratch(files.agentJob, JSON.stringify(job));
  return {
    file: process.execPath,
    args: [packageFile('dist', 'attempt-proxy.cjs'), await daemonAddress(), files.agentJob],
  };
}

/**
 * Where this process's daemon listens. It is started when first needed, and leaves once this process and its
 * attempts have gone.
 */
function daemonAddress(): Promise<string> {
  listening ??= new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [packageFile('dist', 'daemon.js')], {
      cwd: tmpdir(),
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
      windowsHide: true,
    });
    const forget = (): void => {
      listening = undefined;
      reject(refusal('The daemon, which talks to the workers, could not be started.', 'Run `taskbus run` again.'));
    };
    child.once('error', forget).once('exit', forget);
    createInterface({ input: child.stdout }).once('line', (address) => {
      for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
      resolve(address);
    });
  });
  return listening;
}
