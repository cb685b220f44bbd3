import { createRequire } from 'node:module';
import { refusal } from '../../base/problem.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import type { QueueAddress } from './protocol.ts';

const PACKAGES = ['bullmq', 'ioredis'];
export const NEEDS_GIT = `The runner queue sends code through git, and cannot work in place.
Run in a git repository with a commit and without --in-place, or choose another runner.`;
export const UNCONFIGURED = `Workers need a Redis server and a git remote, and neither has a default. Name them in .state/config.yaml:
  workers: { redis: "redis://host:6379", remote: origin }`;

export function queueAddressOf({ workers: { redis, remote, queue } }: Config): QueueAddress {
  if (!redis || !remote) throw refusal(UNCONFIGURED);
  return { redis, remote, queue };
}

/** An install may have left the optional dependencies out. This looks for them without loading them. */
export function missingPackages(): string | undefined {
  try {
    for (const name of PACKAGES) createRequire(import.meta.url).resolve(name);
    return undefined;
  } catch {
    return `Workers need the optional packages ${PACKAGES.join(' and ')}. Install taskbus again, with --include=optional.`;
  }
}
