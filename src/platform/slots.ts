import { lstatSync, mkdirSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { refusal } from '../base/problem.ts';
import { codeOf, discard } from './files.ts';
import { isPidInUse } from './processes.ts';
import { IS_POSIX } from './system.ts';

/** The ports lie above the usual ones of development servers, and below those that systems give out by themselves. */
const FIRST_PORT = 21_000;
const PORTS_PER_SLOT = 10;
const MOST_SLOTS = 1100;
/** Trying ten ports takes as long as an instant task, and says as little of this second as of the next. */
const TRIED_FOR_MS = 1000;

/** A number and ten ports that no other running attempt or check of this user has. */
export interface Slot {
  env: { TASKBUS_SLOT: string; TASKBUS_PORT: string };
  /** Keeps the slot for as long as that process lives, even if this one dies. */
  giveTo(pid: number): void;
  /** The lease of the process `except` stays. */
  release(except?: number): void;
  /** As `release`, once its user has left no process behind. If its ports were only just tried, it is lent again as it is. */
  recycle(): void;
}

const heldHere = new Set<number>();
const recycled = new Map<number, Slot>();

/** Takes the lowest slot that nobody holds, and whose ports are all free. */
export async function takeSlot(given?: string): Promise<Slot> {
  const lowest = Math.min(...recycled.keys());
  const ready = recycled.get(lowest);
  recycled.delete(lowest);
  if (ready) return ready;
  const folder = given ?? leaseFolder();
  const heldElsewhere = new Set(leasesIn(folder).map(({ number }) => number));
  for (let number = 1; number <= MOST_SLOTS; number++) {
    if (heldHere.has(number) || heldElsewhere.has(number)) continue;
    const slot = lease(folder, number);
    // Each process writes its lease before it looks, so of two that want one slot, at least one sees the other.
    const isContested = leasesIn(folder).some((other) => other.number === number && other.pid !== process.pid);
    if (!isContested && (await arePortsFree(Number(slot.env.TASKBUS_PORT)))) return slot;
    slot.release();
  }
  throw refusal(
    `No ten ports in a row are free between ${FIRST_PORT} and ${FIRST_PORT + PORTS_PER_SLOT * (MOST_SLOTS + 1)}.`,
    'End the programs that listen on them.',
  );
}

/** A lease is an empty file named `<slot>-<pid>`. */
function lease(folder: string | undefined, number: number): Slot {
  const files: string[] = [];
  const giveTo = (pid: number): void => {
    if (folder === undefined) return;
    const file = join(folder, `${number}-${pid}`);
    try {
      writeFileSync(file, '');
      files.push(file);
    } catch {
      // The slot is still this process's own, and its ports are tried.
    }
  };
  heldHere.add(number);
  giveTo(process.pid);
  let isHeld = true;
  let isFresh = true;
  setTimeout(() => {
    isFresh = false;
    if (recycled.get(number) === slot) slot.release();
  }, TRIED_FOR_MS).unref();
  const slot: Slot = {
    env: { TASKBUS_SLOT: String(number), TASKBUS_PORT: String(FIRST_PORT + PORTS_PER_SLOT * number) },
    giveTo,
    release(except) {
      for (const file of files.splice(0)) if (!file.endsWith(`-${except}`)) discard(file);
      if (isHeld) for (const held of [heldHere, recycled]) held.delete(number);
      isHeld = false;
    },
    recycle() {
      if (!isFresh || !isHeld) return slot.release();
      for (const file of files.splice(1)) discard(file);
      recycled.set(number, slot);
    },
  };
  return slot;
}

/** Removes the leases of processes that have gone. */
function leasesIn(folder: string | undefined): { number: number; pid: number }[] {
  if (folder === undefined) return [];
  return readdirSync(folder).flatMap((name) => {
    const [number = 0, pid = 0] = name.split('-').map(Number);
    if (pid === process.pid || isPidInUse(pid)) return [{ number, pid }];
    discard(join(folder, name));
    return [];
  });
}

/** `/tmp` comes first, because two shells of one user may differ in `TMPDIR`. Undefined if no folder can be had. */
function leaseFolder(): string | undefined {
  const user = process.getuid?.();
  for (const parent of IS_POSIX ? ['/tmp', tmpdir()] : [tmpdir()]) {
    const folder = join(parent, `taskbus-slots${user ?? ''}${pidNamespace()}`);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const found = lstatSync(folder);
      if (found.isDirectory() && (user === undefined || found.uid === user)) return folder;
    } catch {
      // The next place is tried.
    }
  }
  return undefined;
}

/** A sandbox or a container that shares `/tmp` sees other pids, and would take every lease for a dead one. */
function pidNamespace(): string {
  try {
    return `-${readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')}`;
  } catch {
    return '';
  }
}

async function arePortsFree(first: number): Promise<boolean> {
  const ports = Array.from({ length: PORTS_PER_SLOT }, (_, index) => first + index);
  const tries = ports.flatMap((port) => ['127.0.0.1', '::1'].map((host) => isFree(port, host)));
  return (await Promise.all(tries)).every(Boolean);
}

/** Any error but a busy port means that this machine has no such address, or that a sandbox forbids the test. */
function isFree(port: number, host: string): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', (error) => resolve(codeOf(error) !== 'EADDRINUSE'));
    server.listen({ port, host, exclusive: true }, () => server.close(() => resolve(true)));
  });
}
