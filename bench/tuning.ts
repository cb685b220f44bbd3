// What src/cli/chunks.ts and src/cli/v8-tuning.ts buy: each is measured against the same build without it.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../src/platform/package-files.ts';
import { withHistory } from './commands.ts';
import { inTurns, type Row, ratioRow } from './rows.ts';
import { cost, folderWith, halfDone, idOf, projectOf, quoted, TASKBUS, taskOf } from './scratch.ts';

const preloads = folderWith({
  'tuned.cjs': "require('node:v8');",
  'untuned.cjs': "require('node:v8').setFlagsFromString = () => {};",
});
const [TUNED = '', UNTUNED = ''] = ['tuned.cjs', 'untuned.cjs'].map((name) =>
  quoted(TASKBUS.toSpliced(1, 0, '--require', join(preloads, name))),
);

export async function tuning(): Promise<Row[]> {
  const instant = Array.from({ length: 10_000 }, (_, index) => taskOf(index));
  const [tuned = 0, untuned = 0] = [TUNED, UNTUNED].map(
    (taskbus) => cost(projectOf(instant), `${taskbus} run --in-place --jobs 8`).mb,
  );
  return [
    await statusRow(1000, quoted(TASKBUS), 'with no bytecode', withoutBytecode()),
    await statusRow(10_000, TUNED, "with V8's own flags", UNTUNED),
    {
      what: 'The memory of a run of 10,000 instant tasks',
      measured: `${Math.round(tuned)} MB`,
      baseline: `with V8's own flags: ${Math.round(untuned)} MB`,
      result: `${(tuned / untuned).toFixed(2)}×`,
    },
  ];
}

async function statusRow(size: number, taskbus: string, name: string, other: string): Promise<Row> {
  const project = projectOf(withHistory(halfDone(size)));
  cost(project, `${taskbus} set ${idOf(size - 1)} Blocked`);
  const [ours = 0, ms = 0] = await inTurns(
    5,
    [taskbus, other].map((command) => () => cost(project, `${command} status --json`, { times: 10 }).cpuMs),
  );
  return ratioRow(`\`status --json\`, ${size.toLocaleString('en')} tasks (CPU)`, ours, { name, ms });
}

function withoutBytecode(): string {
  const copy = folderWith({});
  for (const name of ['package.json', 'dist', 'flows', 'modes', 'schemas'])
    cpSync(packageFile(name), join(copy, name), { recursive: true, filter: (path) => !path.endsWith('.v8') });
  return quoted([process.execPath, join(copy, 'dist', 'taskbus.cjs')]);
}
