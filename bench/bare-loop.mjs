// The baseline: `node bare-loop.mjs <count> <jobs> <script>` starts the same agents through execa, and does nothing else.
import { execa } from 'execa';

const [count, jobs, script] = process.argv.slice(2);
let started = 0;
async function fillSlot() {
  while (started < Number(count)) {
    const id = String(started++);
    await execa('sh', ['-c', script], { env: { TASKBUS_TASK_ID: id, TASKBUS_RESULT: `${id}.json` } });
  }
}
await Promise.all(Array.from({ length: Number(jobs) }, fillSlot));
