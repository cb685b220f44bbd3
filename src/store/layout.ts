import { join } from 'node:path';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';

/** What says where the work stands. */
export const PLAN_STATE = [OVERVIEW_FILE, '.state/tasks', '.state/questions', '.state/journal', '.state/archive'];

/** The state with one live copy, in the user's folder. A worktree's copy is never read or landed. */
export const LIVE_STATE = [...PLAN_STATE, '.state/knowledge', '.state/issues'];

/** What says how agents are run and checked, and so is never theirs to change. */
export const OWN_SETTINGS = ['.state/config.yaml', '.state/config.local.yaml', '.state/modes', '.state/flows'];

/** Where tasks keep what they write besides code. */
export const ARTIFACTS = ['.state/specs', '.state/design', '.state/docs', '.state/reports'];

export type Layout = ReturnType<typeof layoutOf>;

/** The absolute paths of a project's files. */
export function layoutOf(root: string) {
  const state = join(root, '.state');
  const run = join(state, 'run');
  return {
    root,
    state,
    run,
    overview: join(root, OVERVIEW_FILE),
    config: join(state, 'config.yaml'),
    localConfig: join(state, 'config.local.yaml'),
    results: join(state, 'tasks'),
    questions: join(state, 'questions'),
    knowledge: join(state, 'knowledge'),
    modes: join(state, 'modes'),
    flows: join(state, 'flows'),
    archive: join(state, 'archive'),
    journal: join(state, 'journal'),
    attempts: join(run, 'attempts'),
    claims: join(run, 'claims'),
    backups: join(run, 'backups'),
  };
}
