import { blocksLanding, redChecks } from '../../../checks/check-runner.ts';
import type { Findings } from '../../../core/report/proof.ts';
import type { Task } from '../../../generated/formats.ts';
import { readHead } from '../../../git/head.ts';
import { commitBefore } from '../../../git/history/task-commits.ts';
import type { Subject } from '../checkout.ts';
import type { Context } from '../context.ts';
import { type CheckedTree, findingsFor, judge } from '../judging.ts';

/**
 * A check with `paths` may have been passed over as each subtask landed. So its failures on the last tree are old only
 * if the code before those subtasks had them. Returns the findings if one is new.
 */
export async function brokenBySubtasks(
  context: Context,
  subject: Subject,
  task: Task,
  subtasks: readonly Task[],
  verdict: CheckedTree,
): Promise<Findings | undefined> {
  const { repository, config } = context;
  const red = redChecks(verdict).filter((name) => config.checks.some((check) => check.name === name && check.paths));
  const before = red.length > 0 && subtasks.length > 0 && (await commitBefore(repository, [task, ...subtasks]));
  if (!before) return undefined;
  const since = await readHead(repository, before);
  const broken: string[] = [];
  for (const which of red) {
    const compared = await judge(context, { ...subject, since, which, verify: [] });
    if (blocksLanding(compared) || compared.tree !== subject.tree) broken.push(which);
  }
  if (broken.length === 0) return undefined;
  const commands = verdict.commands?.map((command) =>
    broken.includes(command.check ?? '') ? { ...command, outcome: 'red' as const, excused: undefined } : command,
  );
  const unproven = `These checks have new failures since its subtasks landed, and their paths may be too narrow: ${broken.join(', ')}.`;
  return { ...findingsFor(task, { ...verdict, commands }), unproven };
}
