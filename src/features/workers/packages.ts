import { createRequire } from 'node:module';

const PACKAGES = ['bullmq', 'ioredis'];

/** They are optional dependencies, which an install may have left out. Loads neither. */
export function missingPackages(): string | undefined {
  try {
    for (const name of PACKAGES) createRequire(import.meta.url).resolve(name);
    return undefined;
  } catch {
    return `Workers need the optional packages ${PACKAGES.join(' and ')}. Install taskbus again, with --include=optional.`;
  }
}
