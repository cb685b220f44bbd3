import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Record } from '../support/puppeteer.ts';
import { rig } from '../support/rig.ts';

export const RECORDS = fileURLToPath(new URL('.', import.meta.url));
export const TODAY = join(RECORDS, '..', '..');

export function releases() {
  return readdirSync(RECORDS).filter((name) => /^\d+\.\d+\.\d+$/.test(name));
}

export function manifestOf(build) {
  return JSON.parse(readFileSync(join(build, 'package.json'), 'utf8'));
}

export function binOf(build) {
  return join(build, manifestOf(build).bin.taskbus);
}

/** The flows that a release shipped, by their paths in a project that has copied them. */
export function flowsOf(release) {
  const folder = join(RECORDS, release, 'flows');
  return Object.fromEntries(
    readdirSync(folder).map((file) => [`.state/flows/${file}`, readFileSync(join(folder, file), 'utf8')]),
  );
}

/** A rig whose commands go to the package that is built in the folder `build`, which may be a release. */
export async function rigOn(build, t, options) {
  const project = await rig(t, options);
  const bin = binOf(build);
  const children = [];
  project.env.TMPDIR = project.outside;
  project.killAll = () => Promise.all(children.map(({ kill }) => kill()));
  project.start = (...args) => {
    children.push(start([bin, ...args], { cwd: project.root, env: project.env }));
    return children.at(-1);
  };
  return project;
}

/** Starts Node. `events` records each line of JSON, and `exited` gives what a rig's command gives. */
function start(args, options) {
  const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const events = new Record();
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  if (args.includes('--json'))
    createInterface({ input: child.stdout }).on('line', (line) => events.add(JSON.parse(line)));
  const exited = once(child, 'close').then(([code, signal]) => {
    events.close(() => `taskbus exited with ${code ?? signal}\n${output.stdout}${output.stderr}`);
    return { code, ...output, events, summary: events.where({ type: 'run_ended' })[0]?.summary };
  });
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  return { pid: child.pid, events, exited, kill };
}
