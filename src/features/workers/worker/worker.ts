import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Worker } from 'bullmq';
import { messageOf, refusal } from '../../../base/problem.ts';
import { tryGit } from '../../../git/git.ts';
import { Pool } from '../../../git/worktree/pool.ts';
import { mask } from '../../../platform/api-keys.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import { Line } from '../client/line.ts';
import { Connection, redisOptions } from '../connection.ts';
import {
  DAY_SECONDS,
  type JobEnd,
  type JobKind,
  KEY_PREFIX,
  keysOf,
  type Order,
  PROTOCOL,
  type QueueAddress,
  type QueueJob,
  queueName,
  secondsSinceMade,
} from '../protocol.ts';
import { Remote } from '../remote.ts';
import type { JobContext, Machine } from './job-context.ts';
import { scratchOf, workAttempt } from './work-attempt.ts';
import { workChecks } from './work-checks.ts';

const PRESENCE_SECONDS = 6;
const SWEEP_MS = 3600_000;
const MOST_SWEPT = 100;
/** Tells the remote what this clone has, so that a fetch brings only what is new. */
const LAST_BASE_REF = 'refs/taskbus-worker/last-base';
const DISMISSALS = {
  stop: 'It was cancelled.',
  over: 'It has gone to another worker.',
  unheard: 'Its coordinator can no longer be heard.',
};

export type WorkerEvent =
  | { type: 'worker_started'; name: string; jobs: number; queue: string; redis: string }
  | { type: 'job_started'; job: string; kind: JobKind; taskId?: string }
  /** `reason` says why it was not finished. */
  | { type: 'job_ended'; job: string; kind: JobKind; taskId?: string; reason?: string }
  | { type: 'notice'; text: string };

export interface Duty {
  meeting: QueueAddress;
  jobs: number;
  /** Ends the agents, and hands their jobs back with the work so far. */
  signal: AbortSignal;
  onEvent(event: WorkerEvent): void;
}

type Station = Machine &
  Duty & { connection: Connection; remote: Remote; pool: Pool; track(work: Promise<unknown>): void };

/** Takes jobs until the signal. Throws a TaskbusError if Redis or the remote cannot be used at the start. */
export async function serve(machine: Machine, duty: Duty): Promise<void> {
  const { meeting, jobs, signal, onEvent } = duty;
  const connection = new Connection(meeting.redis);
  const open = new Set<Promise<unknown>>();
  const timers: NodeJS.Timeout[] = [];
  const track = (work: Promise<unknown>): void => {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => open.delete(settled));
    open.add(settled);
  };
  const { repository } = machine;
  const station = {
    ...machine,
    ...duty,
    connection,
    track,
    remote: new Remote(repository, meeting),
    pool: new Pool(repository),
  };
  try {
    await connection.tried;
    if (!connection.isUp) throw connection.failure();
    rmSync(scratchOf(machine), { recursive: true, force: true });
    await sweep(station);
    const showPresence = () =>
      track(connection.redis.set(keysOf(meeting).anyWorker, machine.name, 'EX', PRESENCE_SECONDS));
    showPresence();
    timers.push(
      setInterval(showPresence, (PRESENCE_SECONDS * 1000) / 3),
      setInterval(() => track(sweep(station)), SWEEP_MS),
    );
    tellOutages(station);

    const takers = [
      taker(station, 'attempts', jobs),
      taker(station, 'consultations', jobs),
      taker(station, 'checks', 1),
    ];
    onEvent({ type: 'worker_started', name: machine.name, jobs, queue: meeting.queue, redis: meeting.redis });
    if (!signal.aborted) await once(signal, 'abort');
    await Promise.allSettled(takers.map((worker) => worker.close(true)));
    while (open.size > 0) await Promise.all(open);
  } finally {
    for (const timer of timers) clearInterval(timer);
    connection.close();
  }
}

function taker(station: Station, kind: JobKind, concurrency: number): Worker<QueueJob> {
  const worker = new Worker<QueueJob>(
    queueName(station.meeting, kind),
    ({ id = '', name, data }) => {
      const taken = take(station, id, data, name);
      station.track(taken);
      return taken;
    },
    {
      connection: { ...redisOptions(station.meeting.redis), maxRetriesPerRequest: null },
      prefix: KEY_PREFIX,
      concurrency,
      // Only its sender enqueues a job again, with the work that has come back.
      maxStalledCount: 0,
      runRetryDelay: 1000,
    },
  );
  // Such as a lock that a restart of Redis has lost. Whether a job goes on is for its line to say.
  return worker.on('error', () => {});
}

async function take(station: Station, jobId: string, job: QueueJob, protocol: string): Promise<void> {
  const { connection, remote, meeting, onEvent, secrets } = station;
  const keys = keysOf(meeting, jobId);
  const order = parseLine<Order>((await connection.redis.get(keys.order)) ?? '');
  if (order?.state !== 'wanted') return remote.drop(jobId);

  const line = new Line(connection.redis, keys, order, station.name, secrets);
  // The sender drops the refs of what it has heard. Work that it may yet come back for is left to the sweep.
  const isLitter = (parting: string) => parting !== 'heard' && (parting !== 'unheard' || job.kind !== 'attempts');
  station.track(line.keepUp(station.signal).then((parting) => (isLitter(parting) ? remote.drop(jobId) : undefined)));
  const about = { job: jobId, kind: job.kind, taskId: 'task' in job ? job.task?.taskId : undefined };
  onEvent({ type: 'job_started', ...about });
  const signal = AbortSignal.any([line.signal, station.signal]);
  const end = await work(station, { jobId, line, signal }, job, protocol).catch((error): JobEnd => {
    const dismissal = DISMISSALS[line.signal.reason as keyof typeof DISMISSALS];
    return {
      kind: 'left',
      reason: dismissal ?? (signal.aborted ? 'It is shutting down.' : mask(messageOf(error), secrets)),
    };
  });
  line.tell({ end });
  onEvent({ type: 'job_ended', ...about, ...(end.kind === 'left' && { reason: end.reason }) });
}

async function work(
  station: Station,
  own: Pick<JobContext, 'jobId' | 'line' | 'signal'>,
  job: QueueJob,
  protocol: string,
): Promise<JobEnd> {
  const { repository, remote } = station;
  if (protocol !== String(PROTOCOL))
    throw refusal('The job is from another version of taskbus.', 'Run the same one on both machines.');
  const { site } = job;
  if (site.prefix !== repository.prefix)
    throw refusal(`The job is for the folder ./${site.prefix} of the repository.`, 'Start the worker there.');
  await remote.fetch(own.jobId, 'in');
  station.track(tryGit(repository.top, ['update-ref', LAST_BASE_REF, site.base]));
  const shift: JobContext = {
    ...station,
    ...own,
    site,
    config: { ...station.config, setup: site.setup, timeouts: site.timeouts },
    notice: (text) => own.line.tell({ events: [{ type: 'notice', text: `On the worker ${station.name}: ${text}` }] }),
  };
  return job.kind === 'checks' ? workChecks(shift, job) : workAttempt(shift, job);
}

/** Drops the refs of jobs that were made over a day ago and are not wanted, as when both sides were killed. */
async function sweep({ connection, remote, meeting }: Station): Promise<void> {
  const jobIds = new Set((await remote.list()).map(({ jobId }) => jobId));
  const old = [...jobIds].filter((jobId) => secondsSinceMade(jobId) > DAY_SECONDS).slice(0, MOST_SWEPT);
  const orders = await Promise.all(old.map((jobId) => connection.redis.exists(keysOf(meeting, jobId).order)));
  await remote.drop(...old.filter((_, index) => orders[index] === 0));
}

function tellOutages(station: Station): void {
  const { connection, meeting, onEvent } = station;
  const { redis } = connection;
  redis.once('reconnecting', () => {
    onEvent({ type: 'notice', text: `Lost Redis at ${meeting.redis}. Trying again.` });
    redis.once('ready', () => {
      onEvent({ type: 'notice', text: 'Redis is back.' });
      tellOutages(station);
    });
  });
}
