import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'yaml';
import { startModelServer } from '../../src/demo/model-server.ts';
import { packageFile } from '../../src/platform/package-files.ts';
import { PATH_WITHOUT_AGENTS } from './path-without-agents.ts';
import { Record, startPuppeteer } from './puppeteer.ts';
import { SCRATCH_ROOT } from './scratch-root.ts';

export { HOLD } from './puppeteer.ts';

const BIN = packageFile('dist', 'taskbus.cjs');
/** How long a wait goes on with no command running. Agents, and runs that a command has started, may outlive it. */
const ORPHANED_MS = 30_000;

/** A Pending task for coder-monk. `fields` go on the task if they belong there, and otherwise into its delegation. */
export function task(
  taskId,
  { dependencies = [], status = 'Pending', priority, parentTaskId, description = `Do ${taskId}`, ...details } = {},
) {
  const delegation_details = { suggested_mode: 'coder-monk', ...details };
  return { taskId, description, status, dependencies, priority, parentTaskId, delegation_details };
}

/**
 * A project in a throwaway folder, driven through the built bin in a clean environment.
 * `agent` scripts the puppet (see puppeteer.ts); `model` scripts the API instead, for the built-in agent.
 * Unless `config` says otherwise, retries do not wait or escalate, and there is no sandbox.
 */
export async function rig(
  t,
  { tasks = [], config = {}, files = {}, git = false, agent = () => ({}), model, name = 'project' } = {},
) {
  const scratch = realpathSync(mkdtempSync(join(config.sandbox ? tmpdir() : SCRATCH_ROOT, 'taskbus-test-')));
  const puppeteer = await startPuppeteer(agent);
  const server = model && (await startModelServer(model));
  const project = new Rig(scratch, name, puppeteer.attempts, server);
  t.after(async () => {
    await project.killAll();
    puppeteer.close();
    await server?.close();
    // Agents outlive a killed run, and write their exit codes as they go. Only this `rm` lists a folder again to retry.
    await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
    assert.deepEqual(puppeteer.errors, []);
    assert.deepEqual(server?.rejected ?? [], []);
  });
  const settings = {
    ...(!model && { runner: 'puppet' }),
    sandbox: 'off',
    ...config,
    runners: { puppet: { command: puppeteer.command }, ...config.runners },
    retry: { backoff_seconds: 0, escalate: false, ...config.retry },
  };
  project.puppet = puppeteer.command;
  project.write({
    'project_overview.json': `${JSON.stringify({ project_name: 'test', goal: 'Test it', tasks }, null, 2)}\n`,
    '.state/config.yaml': stringify(settings),
    ...files,
  });
  if (git) project.startGit();
  return project;
}

class Rig {
  #children = [];
  #running = 0;
  #orphaned;
  #givingUp = new AbortController();

  constructor(scratch, name, attempts, server) {
    this.root = join(scratch, name);
    /** A folder beside the project, for traces that commands leave. They find it as $OUTSIDE. */
    this.outside = join(scratch, 'outside');
    this.attempts = attempts;
    this.server = server;
    const home = join(scratch, 'home');
    for (const folder of [this.root, this.outside, home]) mkdirSync(folder);
    this.env = {
      PATH: PATH_WITHOUT_AGENTS,
      HOME: home,
      OUTSIDE: this.outside,
      GIT_CONFIG_NOSYSTEM: '1',
      ...(server && { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: 'dummy-key-for-tests' }),
    };
  }

  /** Starts a command. With --json, `events` records each line; `exited` gives `{ code, stdout, stderr }`. */
  start(...args) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: this.root,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const events = new Record();
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    if (args.includes('--json'))
      createInterface({ input: child.stdout }).on('line', (line) => events.add(JSON.parse(line)));
    this.#running++;
    clearTimeout(this.#orphaned);
    this.attempts.close(undefined);
    if (this.#givingUp.signal.aborted) this.#givingUp = new AbortController();
    const exited = once(child, 'close').then(([code, signal]) => {
      const why = () => `taskbus exited with ${code ?? signal}\n${output.stdout}${output.stderr}`;
      events.close(why);
      if (--this.#running === 0) this.#orphaned = setTimeout(() => this.#giveUp(why), ORPHANED_MS).unref();
      return { code, ...output, events, summary: events.where({ type: 'run_ended' })[0]?.summary };
    });
    const kill = (signal = 'SIGKILL') => {
      child.kill(signal);
      return exited;
    };
    const started = { pid: child.pid, events, exited, kill };
    this.#children.push(started);
    return started;
  }

  #giveUp(why) {
    this.attempts.close(why);
    this.#givingUp.abort(why());
  }

  /** Runs a command to its end, and fails with its output unless it exits with `code`. */
  async exits(code, ...args) {
    const ended = await this.start(...args).exited;
    assert.equal(
      ended.code,
      code,
      `taskbus ${args.join(' ')} exited with ${ended.code}\n${ended.stdout}${ended.stderr}`,
    );
    return ended;
  }

  async json(...args) {
    return JSON.parse((await this.exits(0, ...args, '--json')).stdout);
  }

  killAll() {
    return Promise.all(this.#children.map(({ kill }) => kill()));
  }

  path(file) {
    return join(this.root, file);
  }

  read(file) {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), 'utf8') : undefined;
  }

  /**
   * As an editor that saves by renaming. An object is written as JSON, and text that starts with `#!` is executable.
   * With `secondsAgo`, a run does not wait for the files to stop changing.
   */
  write(files, { secondsAgo } = {}) {
    for (const [file, content] of Object.entries(files)) {
      const text = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(`${this.path(file)}~`, text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
      const time = Date.now() / 1000 - secondsAgo;
      if (secondsAgo) utimesSync(`${this.path(file)}~`, time, time);
      renameSync(`${this.path(file)}~`, this.path(file));
    }
  }

  overview() {
    return JSON.parse(this.read('project_overview.json'));
  }

  /** Edits the overview by hand. */
  edit(change) {
    const overview = this.overview();
    change(overview, Object.fromEntries(overview.tasks.map((one) => [one.taskId, one])));
    this.write({ 'project_overview.json': overview });
  }

  /** Waits until the overview on the disk, which lags the events, passes `test(tasksById)`. */
  async saved(test) {
    const watcher = watch(this.root);
    try {
      while (!test(Object.fromEntries(this.overview().tasks.map((one) => [one.taskId, one]))))
        await once(watcher, 'change', { signal: this.#givingUp.signal });
    } finally {
      watcher.close();
    }
  }

  task(prefix) {
    const { tasks } = this.overview();
    return tasks.find(({ taskId }) => taskId === prefix) ?? tasks.find(({ taskId }) => taskId.startsWith(prefix));
  }

  statuses() {
    return Object.fromEntries(this.overview().tasks.map(({ taskId, status }) => [taskId, status]));
  }

  git(...args) {
    return execFileSync('git', ['-c', 'core.quotePath=false', ...args], {
      cwd: this.root,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  startGit() {
    this.git('init', '-q', '-b', 'work', '--template=');
    writeFileSync(this.path('.git/config'), '[user]\nname = Tester\nemail = tester@example.com\n', { flag: 'a' });
    this.git('add', '-A');
    this.git('commit', '-qm', 'Start');
  }
}
