import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEvent } from '../../../agent/protocol.ts';
import { formatProblem } from '../../../base/problem.ts';
import { reportingOnWorker } from '../../../brief/reporting.ts';
import { isFinal } from '../../../core/plan/statuses.ts';
import { resultTextIn } from '../../../core/report/result.ts';
import type { Result } from '../../../generated/formats.ts';
import { mask } from '../../../platform/api-keys.ts';
import { addToBudget } from '../../../platform/budget-file.ts';
import { makeFolder } from '../../../platform/files.ts';
import { withOwnCommand } from '../../../platform/package-files.ts';
import { startProcess } from '../../../runners/attempt-process.ts';
import { endOf, OutputTail } from '../../../runners/output-tail.ts';
import { finalResultAt, supervise } from '../../../runners/supervise.ts';
import { type AttemptFiles, writeScratch } from '../../../store/attempt-files.ts';
import { layoutOf } from '../../../store/layout.ts';
import { ResultFiles, readResult } from '../../../store/result-files.ts';
import { type AttemptJob, BEAT_MS } from '../protocol.ts';
import type { JobContext } from './job-context.ts';

/** The coordinator enforces the attempt's limits. The worker's own come a little later, in case no coordinator runs. */
const SLACK_SECONDS = 30;
const ANSWER_CHARACTERS = 200_000;
const OUTPUT_CHARACTERS = 3000;
const LONGEST_LINE = 2000;

export interface AgentEnd {
  exitCode?: number;
  /** The result file, valid or not. */
  bytes?: Buffer;
  /** This is set only if the result is valid and final. */
  result?: Result;
}

/** Runs the worker's own runner under the contract of every attempt, and passes on what it says. */
export async function runAgent(
  context: JobContext,
  job: AttemptJob,
  folder: string,
  files: AttemptFiles,
): Promise<AgentEnd> {
  const { config, runner, channel, secrets, signal, name, notice } = context;
  const { mode, task, seconds } = job;
  const place = resultPlace(folder, files, task?.taskId);
  const budget = { usd: job.budgetUsd, file: join(files.folder, 'budget') };
  let spentElsewhere = job.spentUsd;
  addToBudget(budget, spentElsewhere);
  writeScratch(files.brief, reportingOnWorker(job.brief, job.resultPath, place.path, runner.reportsBy));
  const program = await runner.program({ ...job, config, files, budget, notice, onWorker: true });
  const env = {
    ...process.env,
    ...program.env,
    ...withOwnCommand(),
    TASKBUS_TASK_ID: task?.taskId,
    TASKBUS_MODE: mode.slug,
    TASKBUS_STEP: job.step,
    TASKBUS_ATTEMPT: job.attempt,
    TASKBUS_BRIEF: files.brief,
    TASKBUS_RESULT: place.path,
    TASKBUS_PROJECT: context.layout.root,
    TASKBUS_BUDGET_USD: Math.max(0, job.budgetUsd - job.spentUsd).toFixed(4),
    TASKBUS_WORKER: name,
    TASKBUS_REDIS_PASSWORD: undefined,
  };
  const child = await startProcess({ ...program, env, tethered: true }, folder, files, {});
  channel.tell({
    events: [
      { type: 'busy', busy: false },
      { type: 'activity', text: `Running on ${name}` },
    ],
  });

  const errors = new OutputTail(files.stderr);
  const tellError = (text: string): void => channel.tell({ errors: [mask(text, secrets).slice(0, LONGEST_LINE)] });
  const ticker = setInterval(() => {
    if (errors.read(tellError)) channel.tell();
    if (channel.control.spentUsd <= spentElsewhere) return;
    addToBudget(budget, channel.control.spentUsd - spentElsewhere);
    spentElsewhere = channel.control.spentUsd;
  }, BEAT_MS);
  const { exitCode } = await supervise(child, {
    files,
    signal,
    limits: {
      attemptSeconds: seconds + SLACK_SECONDS,
      idleSeconds: config.timeouts.idle_seconds + SLACK_SECONDS,
      graceSeconds: config.timeouts.exit_grace_seconds,
    },
    // The line is masked first, because the runner may cut it in the middle of a key.
    readLine: (text) => runner.readLine(mask(text, secrets)),
    onEvent: (event) => channel.tell({ events: [fromWorker(event, name)] }),
    onOutput: () => channel.tell(),
    hasFinalResult: finalResultAt(place.path, task?.taskId),
  }).finally(() => clearInterval(ticker));
  errors.finish(tellError);
  channel.tell({ events: [{ type: 'busy', busy: true, reason: 'rate_limit' }] });

  // A program of taskbus's own prints events. Any other may give its result as its last words.
  const words = runner.reportsBy === 'file' ? endOf(files.stdout, ANSWER_CHARACTERS, secrets) : '';
  const answer = place.written() === undefined ? resultTextIn(words, task?.taskId) : undefined;
  if (answer !== undefined) writeScratch(files.result, answer);
  const read = readResult(place.written() ?? files.result, 'the result', task?.taskId);
  if (!read && words) channel.tell({ errors: [words.slice(-OUTPUT_CHARACTERS)] });
  if (read && !read.ok && !read.bytes) channel.tell({ errors: read.problems.map(formatProblem) });
  const result = read?.ok && isFinal(read.value) ? read.value : undefined;
  return { exitCode, bytes: read?.bytes, result };
}

/** Empties the result path. `written` finds the file even if the agent named it after the id with colons. */
function resultPlace(folder: string, files: AttemptFiles, taskId: string | undefined) {
  if (taskId === undefined)
    return { path: files.result, written: () => (existsSync(files.result) ? files.result : undefined) };
  const layout = layoutOf(folder);
  const results = new ResultFiles(layout);
  const path = join(layout.results, results.nameFor(taskId));
  makeFolder(layout.results);
  for (const committed of results.pathsOf(taskId)) rmSync(committed, { recursive: true });
  return { path, written: () => results.pathsOf(taskId)[0] };
}

/** Adds the worker's name, so that the user knows which machine to fix. */
function fromWorker(event: AgentEvent, name: string): AgentEvent {
  const isAboutMachine = event.type === 'stop' && event.reason !== 'budget';
  return isAboutMachine ? { ...event, detail: `On the worker ${name}: ${event.detail}` } : event;
}
