import { refusal } from '../../base/problem.ts';
import type { PullRequest } from '../../features/github/pull/open.ts';
import { finishMerge, pullRequest } from '../../features/github/pull/open.ts';
import { withoutMarks } from '../../project/describe/body.ts';
import type { Call } from '../command.ts';
import { untilInterrupted } from '../interruption.ts';
import { indent, paint, sanitised } from '../output.ts';
import { RunDisplay } from '../run-display.ts';

export interface PrFlags {
  base?: string;
  push?: boolean;
  draft?: boolean;
  watch?: boolean;
  dryRun?: boolean;
  budget?: number;
}

/** With `--json` the report is one line on standard output. A watch adds its events as JSON Lines. */
export async function prCommand(call: Call, { watch, budget: budgetUsd, ...flags }: PrFlags): Promise<number> {
  const layout = call.project();
  if (watch && (flags.dryRun || flags.push === false))
    throw refusal('--watch follows a pull request that is open, and cannot go with --dry-run or --no-push.');
  if (budgetUsd !== undefined && !(budgetUsd >= 0)) throw refusal('--budget takes an amount in dollars, such as 2.50.');
  const display = await RunDisplay.open({ json: call.json, prompts: false, isLive: false });
  const notice = (text: string): void => console.error(sanitised(text));
  return untilInterrupted(async (signal) => {
    const options = { ...flags, budgetUsd, signal, notice, onEvent: display.take };
    if (watch) await finishMerge(layout, { signal, budgetUsd, onEvent: display.take });
    const { report, pull } = await pullRequest(layout, options).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error;
    });
    await call.show(report, reportText);
    if (report.failures.length > 0) return 1;
    if (report.not_before !== undefined) return 3;
    if (!watch) return 0;
    if (!pull)
      throw refusal(`There is no pull request to watch. ${report.not_opened ?? 'This repository has no remote.'}`);
    const { watchPull } = await import('../../features/github/pull/watch.ts');
    const end = await watchPull(layout, pull, {
      ...options,
      // These tell of progress, so they go without the mark of a run's warnings.
      notice: (text) => void call.show({ time: new Date().toISOString(), type: 'notice', text }, (said) => said.text),
    });
    await call.show({ type: 'watch_ended', ...end }, ({ ended }) => ended);
    return end.exit_code;
  });
}

function reportText({
  branch,
  base,
  title,
  body,
  url,
  pushed,
  failures,
  unproven,
  not_opened: why,
}: PullRequest): string[] {
  if (failures.length > 0)
    return [
      ...failures.flatMap(({ reason, details }) => [paint.red(reason), ...(details ? [indent(details)] : [])]),
      `${branch} was not pushed. Fix that, for example with taskbus revise "…", and run taskbus pr again.`,
    ];
  const doubts = unproven.map(({ taskId, reason }) => paint.yellow(`${taskId} is unproven: ${reason}`));
  if (url !== undefined) return [...doubts, `${paint.bold(title)}  ${paint.dim(`${branch} → ${base}`)}`, url];
  const outcome = pushed
    ? `Pushed ${branch}, and opened no pull request into ${base}. ${why}`
    : `${branch} is not pushed.`;
  return ['', paint.bold(title), '', withoutMarks(body), '', ...doubts, outcome];
}
