import { readFileSync } from 'node:fs';
import { relay } from './relay.ts';

const [jobFile] = process.argv.slice(2);
const { TASKBUS_RESULT: resultPath } = process.env;
if (!jobFile || !resultPath) {
  console.error('taskbus starts this program itself, to run an agent CLI. Use "taskbus run".');
  process.exit(2);
}
process.exitCode = await relay(JSON.parse(readFileSync(jobFile, 'utf8')), resultPath);
