import type { CheckRunner } from '../../checks/check-runner.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import type { RunBranch } from '../../git/head.ts';
import type { Repository } from '../../git/repository.ts';
import type { Pool } from '../../git/worktree/pool.ts';
import type { Inspector } from './inspector.ts';
import type { RemoteChecks } from './judging.ts';

/** What the parts of one `createWorktrees` share. */
export interface Context {
  repository: Repository;
  config: Config;
  notice(text: string): void;
  pool: Pool;
  branch: RunBranch;
  checks: CheckRunner;
  remoteChecks?: RemoteChecks;
  inspector: Inspector;
  disposed: AbortSignal;
}
