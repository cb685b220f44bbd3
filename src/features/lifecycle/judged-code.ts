import type { ThreadEntry } from '../../core/engine/events.ts';
import { literal, tryGit } from '../../git/git.ts';
import { LOG } from '../../git/history/task-commits.ts';
import { repositoryDigest } from '../../knowledge/repository-digest.ts';
import type { StepCall } from '../../project/steps/step.ts';
import { PLAN_STATE } from '../../store/layout.ts';

/** taskbus commits its state between the gate and the deploy, and that changes nothing that is shipped. */
const CODE = [':/', ...['.state', ...PLAN_STATE].map((path) => literal(path).replace(':(', ':(exclude,'))];

/** The code in a step's workspace. */
export interface Code {
  /** Names it for the user. The name changes whenever the code does. */
  name: string;
  /** Whether the gate's last round of checks ran on this code. Undefined if that cannot be told. */
  isJudged?: boolean;
}

/** The `checks` steps that last ran, one straight after the other. */
export function lastChecks(thread: readonly ThreadEntry[]): ThreadEntry[] {
  // A `run` step that ends with an exit code leaves the same kind of entry, and names no code.
  const namesCode = ({ commit, folderDigest }: ThreadEntry): boolean => (commit ?? folderDigest) !== undefined;
  const upToLast = thread.slice(0, thread.findLastIndex(namesCode) + 1);
  return upToLast.slice(upToLast.findLastIndex((entry) => !namesCode(entry)) + 1);
}

export async function codeIn({ task, workspace, thread }: StepCall): Promise<Code> {
  const checks = lastChecks(thread);
  if (task.progress?.in_place) {
    const digest = await repositoryDigest(workspace);
    if (digest === undefined) return { name: 'your folder as it is' };
    const isJudged = checks.length > 0 && checks.every(({ folderDigest }) => folderDigest === digest);
    return { name: `your folder as it is now (${digest.slice(0, 7)})`, isJudged };
  }
  const [now, ...judged] = await Promise.all(
    [{ commit: 'HEAD' }, ...checks].map(({ commit }) => commit && lastChangeOfCode(workspace, commit)),
  );
  const isJudged = judged.length > 0 && judged.every((commit) => commit === now);
  return { name: `commit ${((isJudged ? checks.at(-1)?.commit : now) || 'HEAD').slice(0, 12)}`, isJudged };
}

async function lastChangeOfCode(folder: string, commit: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(folder, [...LOG, '-1', '--format=%H', commit, '--', ...CODE]);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}
