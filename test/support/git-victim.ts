// A coordinator in miniature, for tests that kill one: it lands the task "t".
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { findRepository } from '../../src/git/repository.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { createWorktrees } from '../../src/workspaces/worktrees/worktrees.ts';

const [root, shimFolder] = process.argv.slice(2);
const repository = await findRepository(root);
const workspaces = createWorktrees({ layout: layoutOf(root), config: DEFAULT_CONFIG, repository, notice() {} });
await workspaces.recover([]);
Object.assign(process.env, { VICTIM: String(process.pid), PATH: `${shimFolder}:${process.env.PATH}` });
const task = { taskId: 't', status: 'Implemented', description: 'Do t' };
await workspaces.land({ id: 'once', task, final: true, fromFolder: true, signal: new AbortController().signal });
