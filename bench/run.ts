// `npm run bench [part ...]`. Each figure is measured beside its baseline, in the same run.
import { cpus, totalmem } from 'node:os';
import { commands } from './commands.ts';
import { dashboard } from './dashboard.ts';
import { idle } from './idle.ts';
import { landing } from './landing.ts';
import { peers } from './peers.ts';
import type { Row } from './rows.ts';
import { handOver, schedule, throughput } from './scheduling.ts';
import { tokens } from './tokens.ts';
import { tuning } from './tuning.ts';
import { broken, waiting } from './waiting.ts';
import { workers } from './workers.ts';

const PARTS: Record<string, () => Promise<Row[]>> = {
  commands,
  peers,
  throughput,
  schedule,
  handover: handOver,
  landing,
  idle,
  tokens,
  waiting,
  broken,
  tuning,
  workers,
  dashboard,
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(PARTS, name));
if (unknown.length > 0) {
  console.error(`There is no part named ${unknown.join(', ')}. The parts are: ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${memory}, ${process.platform}, Node ${process.version}\n`);
console.log('| What | Measured | Baseline | Result | Target | |\n|---|---|---|---|---|---|');
for (const [name, part] of Object.entries(PARTS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  try {
    for (const { what, measured, baseline = '', result = '', target = '', met } of await part()) {
      const verdict = met === undefined ? '' : met ? 'met' : '**missed**';
      console.log(`| ${[what, measured, baseline, result, target, verdict].join(' | ')} |`);
    }
  } catch (error) {
    console.error(`The part "${name}" could not be measured: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
