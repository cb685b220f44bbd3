import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inTurns, type Row, timeText } from './rows.ts';
import { cost, folderWith, halfDone, projectOf, quoted, run, TASKBUS } from './scratch.ts';

const PACKAGES = ['task-master-ai@0.43', 'backlog.md@1.52'];
/** Kept between runs, since installing takes minutes. */
const INSTALLED = join(tmpdir(), 'taskbus-bench-peers');
const QUIET = { TASKMASTER_SKIP_AUTO_UPDATE: '1', DO_NOT_TRACK: '1', CI: '1' };
const SIZE = 1000;

const plan = halfDone(SIZE).map(({ description, status, delegation_details: details }, index) => ({
  id: index + 1,
  title: description,
  done: status === 'Done',
  after: index < 10 ? [] : [index - 9],
  ...details,
}));

export async function peers(): Promise<Row[]> {
  install();
  const contenders = [
    { cwd: projectOf(halfDone(SIZE)), command: [...TASKBUS, 'next'], times: 10 },
    { name: 'Task Master 0.43', least: 40, cwd: taskMasterProject(), command: [binOf('task-master'), 'next'] },
    {
      name: 'Backlog.md 1.52',
      least: 10,
      cwd: backlogProject(),
      // It has no `next`.
      command: [binOf('backlog'), 'task', 'list', '--status', 'To Do', '--limit', '1', '--plain'],
    },
  ];
  for (const { cwd, command } of contenders)
    if (!/part \d+ of the shop/.test(run(cwd, command, QUIET))) throw new Error(`${command[0]} named no task.`);
  const [ours = 0, ...theirs] = await inTurns(
    3,
    contenders.map(
      ({ cwd, command, times }) =>
        () =>
          cost(cwd, quoted(command), { times, env: QUIET }).cpuMs,
    ),
  );
  return contenders.slice(1).map(({ name, least = 0 }, index) => {
    const ms = theirs[index] ?? 0;
    return {
      what: '`next`, 1,000 tasks (CPU)',
      measured: timeText(ours),
      baseline: `${name}: ${timeText(ms)}`,
      result: `${(ms / ours).toFixed(0)}× as fast`,
      target: `≥ ${least}×`,
      met: ms / ours >= least,
    };
  });
}

function install(): void {
  if (existsSync(binOf('task-master')) && existsSync(binOf('backlog'))) return;
  console.error(`Installing ${PACKAGES.join(' and ')} in ${INSTALLED}, which takes some minutes.`);
  mkdirSync(INSTALLED, { recursive: true });
  writeFileSync(join(INSTALLED, 'package.json'), '{ "private": true }');
  execFileSync('npm', ['install', '--ignore-scripts', ...PACKAGES], { cwd: INSTALLED, stdio: 'pipe' });
}

function binOf(name: string): string {
  return join(INSTALLED, 'node_modules/.bin', name);
}

function taskMasterProject(): string {
  const tasks = plan.map(({ id, title, description, acceptance_criteria: testStrategy, done, after }) => ({
    ...{ id, title, description, testStrategy, details: '', priority: 'medium', subtasks: [] },
    status: done ? 'done' : 'pending',
    dependencies: after,
  }));
  return folderWith({
    '.taskmaster/config.json': { global: { anonymousTelemetry: false } },
    '.taskmaster/tasks/tasks.json': { master: { tasks } },
  });
}

function backlogProject(): string {
  const files = plan.map(({ id, title, description, acceptance_criteria: criterion, done, after }) => {
    const front = [
      `id: task-${id}`,
      `title: ${title}`,
      `status: ${done ? 'Done' : 'To Do'}`,
      "created_date: '2026-01-01'",
      `dependencies: [${after.map((other) => `task-${other}`)}]`,
    ];
    const body = `## Description\n\n${description}\n\n## Acceptance Criteria\n\n- [ ] ${criterion}\n`;
    return [`backlog/tasks/task-${id} - Part-${id}.md`, `---\n${front.join('\n')}\n---\n\n${body}`];
  });
  const settings = [
    'project_name: "bench"',
    'statuses: ["To Do", "In Progress", "Done"]',
    'remote_operations: false',
    'check_active_branches: false',
  ];
  const folder = folderWith({ ...Object.fromEntries(files), 'backlog/config.yml': `${settings.join('\n')}\n` });
  run(folder, ['git', 'init', '-q']);
  return folder;
}
