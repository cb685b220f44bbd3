import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Worker } from 'bullmq';
import { messageOf, refusal } from '../../../base/problem.ts';
import { tryGit } from '../../../git/git.ts';
import { commitInFile } from '../../../git/head.ts';
import { Pool } from '../../../git/worktree/pool.ts';
import { mask } from '../../../platform/api-keys.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import { Connection, redisOptions } from '../connection.ts';
import {
  DAY_SECONDS,
  type JobControl,
  type JobEnd,
  type JobKind,
  KEY_PREFIX,
  keysOf,
  PROTOCOL,
  type QueueAddress,
  type QueueJob,
  queueName,
  secondsSinceMade,
} from '../protocol.ts';
import { Remote } from '../remote.ts';
import { JobChannel, type JobContext, type Machine } from './job-channel.ts';
import { runAttemptJob, scratchOf } from './run-attempt.ts';
import { runChecksJob } from './run-checks.ts';

const PRESENCE_SECONDS = 6;
const SWEEP_MS = 3600_000;
const MOST_SWEPT = 100;
/** Tells the remote what this clone has, so that a fetch brings only what is new. */
const LAST_BASE_REF = 'refs/taskbus-worker/last-base';
const STOP_REASONS = {
  stop: 'It was cancelled.',
  over: 'It has gone to another worker.',
  unheard: 'Its coordinator can no longer be heard.',
};

export type WorkerEvent =
  | { type: 'worker_started'; name: string; jobs: number; queue: string; redis: string }
  | { type: 'job_started'; job: string; kind: JobKind; taskId?: string }
  /** `reason` says why the job was not finished. */
  | { type: 'job_ended'; job: string; kind: JobKind; taskId?: string; reason?: string }
  | { type: 'notice'; text: string };

export interface ServeOptions {
  address: QueueAddress;
  jobs: number;
  /** Ends the agents, and hands their jobs back with the work so far. */
  signal: AbortSignal;
  onEvent(event: WorkerEvent): void;
}

type WorkerContext = Machine &
  ServeOptions & { connection: Connection; remote: Remote; pool: Pool; track(work: Promise<unknown>): void };

/** Takes jobs until the signal. Throws a TaskbusError if Redis or the remote cannot be used at the start. */
export async function serve(machine: Machine, options: ServeOptions): Promise<void> {
  const { address, jobs, signal, onEvent } = options;
  const connection = new Connection(address.redis);
  const open = new Set<Promise<unknown>>();
  const timers: NodeJS.Timeout[] = [];
  const track = (work: Promise<unknown>): void => {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => open.delete(settled));
    open.add(settled);
  };
  const { repository } = machine;
  const shared = {
    ...machine,
    ...options,
    connection,
    track,
    remote: new Remote(repository, address),
    pool: new Pool(repository, { config: { ...machine.config, checks: [] } }),
  };
  try {
    await connection.tried;
    if (!connection.isUp) throw connection.failure();
    rmSync(scratchOf(machine), { recursive: true, force: true });
    await sweep(shared);
    const showPresence = () =>
      track(connection.redis.set(keysOf(address).anyWorker, machine.name, 'EX', PRESENCE_SECONDS));
    showPresence();
    timers.push(
      setInterval(showPresence, (PRESENCE_SECONDS * 1000) / 3),
      setInterval(() => track(sweep(shared)), SWEEP_MS),
    );
    reportOutages(shared);

    const consumers = [
      consume(shared, 'attempts', jobs),
      consume(shared, 'consultations', jobs),
      consume(shared, 'checks', 1),
    ];
    onEvent({ type: 'worker_started', name: machine.name, jobs, queue: address.queue, redis: address.redis });
    if (!signal.aborted) await once(signal, 'abort');
    await Promise.allSettled(consumers.map((worker) => worker.close(true)));
    while (open.size > 0) await Promise.all(open);
  } finally {
    for (const timer of timers) clearInterval(timer);
    connection.close();
  }
}

function consume(shared: WorkerContext, kind: JobKind, concurrency: number): Worker<QueueJob> {
  const worker = new Worker<QueueJob>(
    queueName(shared.address, kind),
    ({ id = '', name, data }) => {
      const taken = take(shared, id, data, name);
      shared.track(taken);
      return taken;
    },
    {
      connection: { ...redisOptions(shared.address.redis), maxRetriesPerRequest: null },
      prefix: KEY_PREFIX,
      concurrency,
      // Only its sender enqueues a job again, with the work that has come back.
      maxStalledCount: 0,
      runRetryDelay: 1000,
    },
  );
  // A restart of Redis can lose a lock. The job's channel decides whether the job goes on, so errors are ignored.
  return worker.on('error', () => {});
}

async function take(shared: WorkerContext, jobId: string, job: QueueJob, protocol: string): Promise<void> {
  const { connection, remote, address, onEvent, secrets } = shared;
  const keys = keysOf(address, jobId);
  const control = parseLine<JobControl>((await connection.redis.get(keys.order)) ?? '');
  if (control?.state !== 'wanted') return remote.drop(jobId);

  const channel = new JobChannel(connection.redis, keys, control, shared.name, secrets);
  // The sender removes the refs of a job whose end it received. Work that it may still fetch is left to the sweep.
  const mayDropRefs = (parting: string) => parting !== 'heard' && (parting !== 'unheard' || job.kind !== 'attempts');
  shared.track(
    channel.keepUp(shared.signal).then((parting) => (mayDropRefs(parting) ? remote.drop(jobId) : undefined)),
  );
  const about = { job: jobId, kind: job.kind, taskId: 'task' in job ? job.task?.taskId : undefined };
  onEvent({ type: 'job_started', ...about });
  const signal = AbortSignal.any([channel.signal, shared.signal]);
  const end = await work(shared, { jobId, channel, signal }, job, protocol).catch((error): JobEnd => {
    const stopReason = STOP_REASONS[channel.signal.reason as keyof typeof STOP_REASONS];
    return {
      kind: 'left',
      reason: stopReason ?? (signal.aborted ? 'It is shutting down.' : mask(messageOf(error), secrets)),
    };
  });
  channel.tell({ end });
  onEvent({ type: 'job_ended', ...about, ...(end.kind === 'left' && { reason: end.reason }) });
}

async function work(
  shared: WorkerContext,
  own: Pick<JobContext, 'jobId' | 'channel' | 'signal'>,
  job: QueueJob,
  protocol: string,
): Promise<JobEnd> {
  const { repository, remote } = shared;
  if (protocol !== String(PROTOCOL))
    throw refusal('The job is from another version of taskbus.', 'Run the same one on both machines.');
  const { site } = job;
  if (site.prefix !== repository.prefix)
    throw refusal(`The job is for the folder ./${site.prefix} of the repository.`, 'Start the worker there.');
  // Only a job with no work of its own starts from a base that is here already.
  // A fetch also shows that the remote can be reached, before an agent is paid for work that could not be sent back.
  if (commitInFile(repository, LAST_BASE_REF) !== site.commit || !remote.hasJustAnswered()) {
    await remote.fetch(own.jobId, 'in');
    shared.track(tryGit(repository.top, ['update-ref', LAST_BASE_REF, site.base]));
  }
  const context: JobContext = {
    ...shared,
    ...own,
    site,
    config: { ...shared.config, setup: site.setup, timeouts: site.timeouts },
    notice: (text) => own.channel.tell({ events: [{ type: 'notice', text: `On the worker ${shared.name}: ${text}` }] }),
  };
  return job.kind === 'checks' ? runChecksJob(context, job) : runAttemptJob(context, job);
}

/** Drops the refs of jobs that were made over a day ago and are not wanted, as when both sides were killed. */
async function sweep({ connection, remote, address }: WorkerContext): Promise<void> {
  const jobIds = new Set((await remote.list()).map(({ jobId }) => jobId));
  const old = [...jobIds].filter((jobId) => secondsSinceMade(jobId) > DAY_SECONDS).slice(0, MOST_SWEPT);
  const orders = await Promise.all(old.map((jobId) => connection.redis.exists(keysOf(address, jobId).order)));
  await remote.drop(...old.filter((_, index) => orders[index] === 0));
}

function reportOutages(shared: WorkerContext): void {
  const { connection, address, onEvent } = shared;
  const { redis } = connection;
  redis.once('reconnecting', () => {
    onEvent({ type: 'notice', text: `Lost Redis at ${address.redis}. Trying again.` });
    redis.once('ready', () => {
      onEvent({ type: 'notice', text: 'Redis is back.' });
      reportOutages(shared);
    });
  });
}
