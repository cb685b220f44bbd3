import { duration, plural, someOf } from '../../base/text.ts';
import { proofText } from '../../core/report/proof.ts';
import type { RunSummary, SpendReport, WaitReason } from '../../core/report/run-event.ts';
import { dollars } from '../../core/report/spend.ts';
import type { TaskStatus } from '../../generated/formats.ts';
import type { DryRun } from '../../project/run/dry-run.ts';
import { indent, paint, statusLabel } from '../output.ts';

const MOST_ROWS = 10;

export function summaryText(summary: RunSummary): string {
  const { counts, seconds, finished, open, stopped, answer, spend } = summary;
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const nothing = total === 0 ? 'The plan has no tasks. Ask for something: taskbus run "…"' : 'Nothing was left to do.';
  const isIdle = finished.length === 0 && open.length === 0 && stopped === undefined;
  const outcome = isIdle ? nothing : `Finished ${plural(finished.length, 'task')} in ${duration(seconds)}.`;
  const paragraphs = [
    ...(summary.answers ?? []).slice(-MOST_ROWS).map(({ taskId, answer: text }) => `${paint.bold(taskId)}  ${text}`),
    answer,
    [
      ...(total > 0 || isIdle ? [`${paint.bold(outcome)}${total > 0 ? `  ${countsText(counts)}` : ''}`] : []),
      ...spendLines(spend),
    ].join('\n'),
    doubtsText(summary),
    findingsText(summary),
    openText(open),
    stopped && paint.yellow(stopped),
    stopped === undefined &&
      open.length > 0 &&
      !open.some(({ remedy }) => remedy) &&
      '`taskbus run` goes on from here.',
  ];
  return `\n${paragraphs.filter(Boolean).join('\n\n')}`;
}

export function dryRunText({ request, waves, open }: DryRun): string[] {
  const how = request?.guessed ? 'would be triaged by the cheap model. By keywords alone its route is' : 'would go to';
  return [
    ...(request ? [`The request ${how}: ${request.route}`] : waves.length === 0 ? ['Nothing would start.'] : []),
    ...waves.flatMap((wave, index) => [
      paint.bold(index === 0 ? 'First' : 'Then'),
      ...wave.map(
        ({ taskId, mode, flow, tier, runner }) =>
          `  ${taskId}  ${paint.dim([mode, flow, tier, runner].filter(Boolean).join(', '))}`,
      ),
    ]),
    ...(open.length > 0 ? ['', openText(open)] : []),
    paint.dim('This was a dry run: nothing was started or changed.'),
  ];
}

export function countsText(counts: Record<TaskStatus, number>): string {
  return Object.entries(counts)
    .flatMap(([status, count]) => (count > 0 ? [`${count} ${status}`] : []))
    .join(', ');
}

export function spendLines(spend: SpendReport, title = 'Spend'): string[] {
  if (spend.tokens === 0 && spend.cost_usd === 0) return [];
  const tokens = (count: number): string => (count > 0 ? `, ${count.toLocaleString('en-US')} tokens` : '');
  const share = (label: string, table: SpendReport['by_mode']): string[] => {
    const parts = Object.entries(table)
      .sort(([, a], [, b]) => b.cost_usd - a.cost_usd)
      .map(([name, part]) => `${name} ${dollars(part)}`);
    return parts.length > 0 ? [paint.dim(`  by ${label}: ${parts.join(', ')}`)] : [];
  };
  return [
    `${title}: ${dollars(spend)}${tokens(spend.tokens)}`,
    ...share('mode', spend.by_mode),
    ...share('model', spend.by_model),
  ];
}

function findingsText({ findings = [] }: RunSummary): string {
  const rows = findings.map(({ taskId, severity, detail }) => `${taskId}  ${paint.yellow(`${severity}:`)} ${detail}`);
  const more = rows.length > MOST_ROWS ? [paint.dim(`and ${rows.length - MOST_ROWS} more: taskbus status --all`)] : [];
  return rows.length === 0 ? '' : ['Still open:', ...rows.slice(0, MOST_ROWS), ...more].join('\n');
}

/** Tasks that share a reason share a line. */
function doubtsText({ unproven, excused = [] }: RunSummary): string {
  const tasksOf = new Map<string | undefined, string[]>();
  const proofs = [
    ...unproven.map(({ taskId, reason }) => ({ taskId, unproven: reason })),
    ...excused.map(({ taskId, tests }) => ({ taskId, excused: tests })),
  ];
  for (const { taskId, ...proof } of proofs) {
    const tasks = tasksOf.get(proofText(proof)) ?? [];
    tasks.push(taskId);
    tasksOf.set(proofText(proof), tasks);
  }
  return [...tasksOf].map(([words = '', tasks]) => `${someOf(tasks)}  ${paint.yellow(words)}`).join('\n');
}

/** Lists the tasks that the user can act on first. */
function openText(open: readonly WaitReason[]): string {
  const sorted = open.toSorted((a, b) => Number(b.remedy !== undefined) - Number(a.remedy !== undefined));
  const rows = sorted
    .slice(0, MOST_ROWS)
    .map(
      ({ taskId, status, reason, remedy }) =>
        `${statusLabel(status)}  ${taskId}  ${indent(reason).trimStart()}${remedy ? `\n    ${paint.cyan(`→ ${remedy}`)}` : ''}`,
    );
  return [
    ...rows,
    ...(open.length > MOST_ROWS ? [paint.dim(`and ${open.length - MOST_ROWS} more: taskbus status`)] : []),
  ].join('\n');
}
