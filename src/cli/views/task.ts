import { plural, shellWord, someOf, toList } from '../../base/text.ts';
import { shorten } from '../../brief/fit.ts';
import { entryText, withoutRepeats } from '../../brief/thread-text.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { evidenceLines, proofText, SET_BY_HAND } from '../../core/report/proof.ts';
import { timeText } from '../../core/report/time-spent.ts';
import type { Task } from '../../generated/formats.ts';
import type { TaskDetail } from '../../project/read/show.ts';
import type { Next } from '../../project/read/status.ts';
import { indent, paint, problemLines, statusLabel } from '../output.ts';
import { answerHint, questionText } from './question.ts';
import { spendLines } from './summary.ts';

const RECENT_ENTRIES = 6;
const ENTRY_BYTES = 2500;

export function nextText({ task, ready }: Next): string[] {
  if (!task) return ['No task is ready. `taskbus status` says what each one waits for.'];
  return [...definition(task), ...(ready.length > 1 ? ['', paint.dim(`Also ready: ${someOf(ready.slice(1))}`)] : [])];
}

export function detailText(task: TaskDetail): string[] {
  const { progress, result, question, thread } = task;
  const recent = withoutRepeats(thread.slice(-RECENT_ENTRIES)).map((entry) =>
    shorten(entryText(entry), ENTRY_BYTES)
      .replace(/^## (.*)/, paint.bold('$1'))
      .replace(/^`{3,}\n?/gm, ''),
  );
  const doubt = proofText(task);
  const evidence =
    isDone(task) && task.unproven !== SET_BY_HAND && progress?.evidence ? evidenceLines(progress.evidence) : [];
  const reported = result && [
    `${result.status}${result.outcome ? ` (${result.outcome})` : ''}`,
    result.summary,
    result.error_message,
    ...(result.output_references ?? []),
  ];
  const author = progress?.reported;
  const isReplaced = author?.summary !== undefined && author.summary !== result?.summary;
  return [
    ...definition(task),
    ...facts({
      Subtasks: task.children.join(', '),
      'Needed by': task.dependents.join(', '),
      State: task.reason && `${task.reason}${task.remedy ? paint.cyan(` → ${task.remedy}`) : ''}`,
      Archived: task.archived ? 'yes' : undefined,
      Commit: progress?.no_changes ? 'no changes' : (task.commit ?? progress?.commit),
      Proof: [isDone(task) && !task.unproven && 'proven', doubt && paint.yellow(doubt)].filter(Boolean).join('; '),
      Verdict: task.validation_result,
      Time: timeText(task.time),
      'Kept work': task.kept_work && `${task.kept_work}  ${paint.dim(`(taskbus diff ${shellWord(task.taskId)})`)}`,
      Attempts: progress?.attempts
        ? `${progress.attempts}${task.attempt_folder ? paint.dim(`; the last is in ${task.attempt_folder}`) : ''}`
        : undefined,
    }),
    ...spendLines(task.spend),
    ...(task.subtasks_spend ? spendLines(task.subtasks_spend, 'Spend of its subtasks') : []),
    ...section('Its author reported', isReplaced ? [author.summary ?? '', ...(author.files ?? [])] : []),
    ...section(
      'Evidence',
      evidence.map((line) => `- ${line}`),
    ),
    ...section(
      'Assumptions',
      (progress?.assumptions ?? []).map((text) => `- ${text}`),
    ),
    ...section(
      'Findings',
      (progress?.findings ?? []).map(({ severity, detail }) => `- ${severity}: ${detail}`),
    ),
    ...section(
      thread.length > RECENT_ENTRIES ? `The last ${RECENT_ENTRIES} of ${plural(thread.length, 'step')}` : 'Steps',
      recent,
    ),
    ...section('Result', thread.length > 0 ? [] : (reported ?? []).filter((line) => typeof line === 'string')),
    ...problemLines(task.result_problems ?? []),
    ...(question ? ['', questionText(question), answerHint(question)] : []),
  ];
}

function definition({
  taskId,
  status,
  description,
  dependencies = [],
  priority,
  parentTaskId,
  delegation_details: details = {},
}: Task): string[] {
  return [
    `${paint.bold(taskId)}  ${statusLabel(status)}`,
    ...[...new Set([description, details.description])].flatMap((text) => text ?? []),
    ...section(
      'Criteria',
      toList(details.acceptance_criteria).map((criterion) => `- ${criterion}`),
    ),
    '',
    ...facts({
      Mode: [details.suggested_mode, details.tier, details.runner].filter(Boolean).join(', '),
      Flow: typeof details.flow === 'object' ? `its own: ${Object.keys(details.flow.steps).join(', ')}` : details.flow,
      Priority: priority,
      After: dependencies.join(', '),
      'Part of': parentTaskId,
      Verify: toList(details.verify).join('; '),
    }),
  ];
}

function facts(values: Record<string, string | undefined>): string[] {
  return Object.entries(values).flatMap(([label, value]) =>
    value ? [`${paint.dim(`${label}:`.padEnd(11))}${value}`] : [],
  );
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', paint.dim(`${title}:`), ...lines.map((line) => indent(line))] : [];
}
