import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { refusal } from '../../../base/problem.ts';
import { packageFile } from '../../../platform/package-files.ts';

let listening: Promise<string> | undefined;

/**
 * Where this process's courier listens. It is started when first needed, and leaves once this process and its
 * attempts have gone.
 */
export function daemonAddress(): Promise<string> {
  listening ??= new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [packageFile('dist', 'courier.js')], {
      cwd: tmpdir(),
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
      windowsHide: true,
    });
    const forget = (): void => {
      listening = undefined;
      reject(refusal('The courier, which talks to the workers, could not be started.', 'Run `taskbus run` again.'));
    };
    child.once('error', forget).once('exit', forget);
    createInterface({ input: child.stdout }).once('line', (address) => {
      for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
      resolve(address);
    });
  });
  return listening;
}
