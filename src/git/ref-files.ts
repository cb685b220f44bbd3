import { join } from 'node:path';
import type { Repository } from './repository.ts';
import { textOf } from './worktree/pool-folder.ts';

const OBJECT_ID = /^[0-9a-f]{40,64}$/;

/**
 * The commit that a ref's own file names, which spares starting git. Undefined says nothing about the ref: it may be
 * packed, symbolic or in a reftable, and then git must be asked.
 */
export function commitInFile({ commonDir }: Repository, ref: string): string | undefined {
  const text = textOf(join(commonDir, ref));
  return isObjectId(text) ? text : undefined;
}

export function branchInFile({ gitDir }: Repository): string | undefined {
  return /^ref: (refs\/heads\/.+)$/.exec(textOf(join(gitDir, 'HEAD')) ?? '')?.[1];
}

export function isObjectId(text: string | undefined): boolean {
  return OBJECT_ID.test(text ?? '');
}
