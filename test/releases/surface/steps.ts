import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { task } from '../../support/rig.ts';
import { flowsOf, releases, rigOn } from '../built.ts';
import { Surface } from './surface.ts';

/**
 * The outcome of each `taskbus step` command that a released flow calls, in a project that has nothing for it.
 * These steps change no code, so the red check must not fail their task.
 */
export async function steps(build, t) {
  const released = releases()
    .flatMap((release) => Object.values(flowsOf(release)))
    .flatMap((flow) => Object.values(parse(flow).steps))
    .filter(({ run }) => run?.startsWith('taskbus step '));
  const outcomesOf = new Map(released.map(({ run, outcomes }) => [run, ['fail', ...Object.keys(outcomes)]]));
  const commands = [...outcomesOf.keys()].sort();
  const chain = commands.map((run, index) => {
    const next = index + 1 < commands.length ? `step-${index + 1}` : 'end';
    return [`step-${index}`, { run, outcomes: Object.fromEntries(outcomesOf.get(run).map((name) => [name, next])) }];
  });
  const project = await rigOn(build, t, {
    tasks: [task('010:feat:steps', { flow: 'chain' })],
    files: {
      '.state/flows/chain.yaml': { description: 'Each step', subtasks: false, steps: Object.fromEntries(chain) },
    },
    config: { max_attempts: commands.length + 1, checks: { test: 'exit 1' } },
  });
  const { events } = await project.exits(0, 'run', '--json');
  const surface = new Surface();
  for (const [index, { outcome }] of events.where({ type: 'attempt_ended' }).entries())
    surface.add(`gives ${commands[index]} outcome`, [JSON.stringify(outcome)]);
  return surface;
}

/** The variables that taskbus sets for each kind of program that it starts. */
export async function variables(build, t) {
  const dump = (kind) => `env >> "$OUTSIDE/${kind}.env"`;
  const flow = {
    steps: {
      write: { mode: 'coder-monk', next: 'run' },
      run: { run: dump('step'), next: 'shoot' },
      shoot: { run: 'taskbus step screenshots', next: 'confirm' },
      confirm: { ask: 'Land it?', outcomes: { land: 'end' } },
    },
  };
  const project = await rigOn(build, t, {
    git: true,
    tasks: [task('010:feat:looks', { flow, verify: dump('verify') })],
    config: { checks: { test: dump('check') }, notify: dump('notify'), design: { screenshot: dump('screenshot') } },
    agent: () => ({ shell: dump('agent'), files: { 'work.txt': 'Done\n' } }),
  });
  await project.exits(3, 'run');
  await project.exits(0, 'answer', '010', 'land');
  await project.exits(0, 'run');
  const surface = new Surface();
  for (const file of readdirSync(project.outside).filter((name) => name.endsWith('.env'))) {
    for (const name of readFileSync(join(project.outside, file), 'utf8').match(/^TASKBUS_\w+(?==)/gm) ?? [])
      surface.add(`gives ${file} ${name}`, ['string']);
  }
  return surface;
}
