import { closeSync, fstatSync, ftruncateSync, openSync, readSync, statSync, watch, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { whereNow } from './moved-folder.ts';
import { commandOf, familyOf, type ListedProcess, listProcesses, signalProcess } from './processes.ts';

const HEAD_BYTES = 1 << 18;
/** This is more than is searched for a result that was given as the last words. */
const TAIL_BYTES = 1 << 21;
const NOTE = '\n[… output was left out here, to save disk …]\n';
const POLL_MS = 100;

/**
 * Cuts the middle out of each file whenever it passes the limit. The processes below `parent` append to the files, and
 * are paused meanwhile, so that their latest output is never lost. `around` may read a file before its cut is made.
 * Returns the function that ends this, after a last cut.
 *
 * A pipe would need no pause. But it would end with its reader, and some programs truncate piped output as they exit.
 */
export function keepTrimmed(files: readonly string[], parent: number, around = (cut: () => void) => cut()): () => void {
  const look = (): void => {
    const full = files.map(whereNow).filter(isFull);
    if (full.length > 0) whilePaused(parent, () => around(() => full.forEach(cutMiddle)));
  };
  let watcher: ReturnType<typeof watchQuietly>;
  const ticker = setInterval(() => {
    // A command that ends before the first poll is spared the cost of a watch.
    watcher ??= watchQuietly(dirname(whereNow(files[0] ?? '.')), look);
    look();
  }, POLL_MS).unref();
  return () => {
    clearInterval(ticker);
    watcher?.close();
    around(() => trim(files.map(whereNow)));
  };
}

/** For files that nothing writes any more. */
export function trim(files: readonly string[]): void {
  files.filter(isFull).forEach(cutMiddle);
}

/** A loop prints 100 MB between two polls, so the system is asked to tell of each write. */
function watchQuietly(folder: string, onChange: () => void): { close(): void } | undefined {
  try {
    return watch(folder, { persistent: false }, onChange).on('error', () => {});
  } catch {
    return undefined;
  }
}

function isFull(file: string): boolean {
  try {
    return statSync(file).size > LIMITS.outputFileBytes;
  } catch {
    return false;
  }
}

function whilePaused(parent: number, work: () => void): void {
  // The wrapper's watcher has its command line, and must stay awake to resume the rest if this process dies.
  const isCommand = (one: ListedProcess): boolean => one.parent === parent && commandOf(one.pid) !== commandOf(parent);
  const paused = familyOf(listProcesses(), isCommand).filter(
    ({ pid }) => pid !== process.pid && signalProcess(pid, 'SIGSTOP'),
  );
  try {
    work();
  } finally {
    for (const { pid } of paused) signalProcess(pid, 'SIGCONT');
  }
}

/** Cuts between lines where it can, because no mask would recognise half of a secret. */
function cutMiddle(file: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r+');
    const head = bytesAt(descriptor, 0, HEAD_BYTES);
    const headEnd = head.includes(NOTE) ? head.indexOf(NOTE) : Math.max(head.lastIndexOf('\n'), 0) || HEAD_BYTES;
    let kept = Buffer.alloc(0);
    // A write that was under way at the pause still ends.
    for (let size = -1, tries = 0; tries === 0 || (tries < 3 && size !== fstatSync(descriptor).size); tries++) {
      size = fstatSync(descriptor).size;
      const tail = bytesAt(descriptor, size - TAIL_BYTES, TAIL_BYTES);
      kept = Buffer.concat([Buffer.from(NOTE), tail.subarray(tail.subarray(0, HEAD_BYTES).indexOf('\n') + 1)]);
      writeSync(descriptor, kept, 0, kept.length, headEnd);
    }
    ftruncateSync(descriptor, headEnd + kept.length);
  } catch {
    // The file has been removed, which frees the disk too.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
}
