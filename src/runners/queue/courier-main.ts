import { readFileSync } from 'node:fs';
import { messageOf } from '../../core/problem.ts';
import { apiKeys, mask } from '../../platform/api-keys.ts';
import { courier, emit } from './courier.ts';

const [jobFile] = process.argv.slice(2);
const briefFile = process.env.TASKBUS_BRIEF;
if (!jobFile || !briefFile) {
  console.error('taskbus starts this program for each attempt of the runner queue. Use "taskbus run".');
  process.exit(2);
}

const stopper = new AbortController();
process.on('SIGTERM', () => stopper.abort());
try {
  const job = JSON.parse(readFileSync(jobFile, 'utf8'));
  process.exitCode = await courier(job, readFileSync(briefFile, 'utf8'), stopper.signal);
} catch (error) {
  // Whatever went wrong here is no fault of the task's, and would go wrong for the next one too.
  emit({ type: 'stop', reason: 'setup', detail: mask(messageOf(error), apiKeys()) });
  process.exitCode = 1;
}
