import { plural } from '../../base/text.ts';
import { runWorker, type WorkerOptions } from '../../features/workers/worker/start.ts';
import type { WorkerEvent } from '../../features/workers/worker/worker.ts';
import type { Call } from '../command.ts';
import { interruption } from '../interruption.ts';
import { mark, paint, print, printJson, sanitised } from '../output.ts';

export type WorkerFlags = Omit<WorkerOptions, 'signal' | 'onEvent'>;

const UNNAMED = { attempts: 'an attempt', consultations: 'a consultation', checks: 'the checks' };

/** The first Ctrl-C returns the jobs to the queue, and a second exits at once. */
export async function workerCommand(call: Call, flags: WorkerFlags): Promise<void> {
  // `ps` would otherwise show a password in the URL to everyone on the machine.
  process.title = 'taskbus worker';

  const onEvent = (event: WorkerEvent): void =>
    call.json ? printJson({ ...event, time: new Date().toISOString() }) : print(textOf(sanitised(event)));
  await runWorker(call.folder, { ...flags, signal: interruption(), onEvent });
}

function textOf(event: WorkerEvent): string {
  switch (event.type) {
    case 'worker_started':
      return `${event.name} takes ${plural(event.jobs, 'job')} at a time from the queue ${event.queue} at ${event.redis}. Ctrl-C hands them back.`;
    case 'job_started':
      return `${mark('In Progress')} ${event.taskId ?? UNNAMED[event.kind]}`;
    case 'job_ended':
      return `  ${event.taskId ?? UNNAMED[event.kind]}  ${event.reason ? paint.yellow(event.reason) : paint.dim('delivered')}`;
    case 'notice':
      return `${paint.yellow('!')} ${event.text}`;
  }
}
