import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { runAgent } from '../../src/agent/agent.ts';
import { openAttempt } from '../../src/agent/attempt.ts';
import { callTool, toolsFor } from '../../src/agent/tools/toolbox.ts';
import { startModelServer } from '../../src/demo/model-server.ts';

export const KEY = 'dummy-key-for-tests';
export const TASK_ID = '010:feat:greet';
export const BRIEF = 'Write a greeting.';
export const DONE = calling('finish', { status: 'Done', summary: 'Greeted.' });

export function calling(name, input, rest = {}) {
  return { calls: [{ name, input }], ...rest };
}

/** A workspace with `files`, a job and a clean environment. The clock moves only when the agent sleeps or a test says. */
export function agentRig(t, { files = {}, job: changes = {}, env: variables = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'taskbus-agent-')));
  t.after(() => rmSync(root, { recursive: true, force: true }));
  const workspace = join(root, 'work space');
  mkdirSync(workspace);
  mkdirSync(join(root, 'home'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), content);
  }
  const job = {
    model: 'claude-sonnet-5-6',
    prices: {},
    edit: ['**'],
    mustNotModify: [],
    shell: true,
    outcomes: [],
    budget: { usd: 10, file: join(root, 'spent') },
    limits: { seconds: 1800 },
    transcript: join(root, 'transcript.json'),
    ...changes,
  };
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, 'home'),
    ANTHROPIC_API_KEY: KEY,
    TASKBUS_TASK_ID: TASK_ID,
    TASKBUS_RESULT: join(root, 'result.json'),
    ...variables,
  };
  const events = [];
  const waits = [];
  const clock = { seconds: 0 };
  const surroundings = {
    workspace,
    env,
    print: (line) => events.push(JSON.parse(line)),
    now: () => clock.seconds,
    async sleep(seconds) {
      waits.push(seconds);
      clock.seconds += seconds;
    },
  };
  const result = () =>
    existsSync(env.TASKBUS_RESULT) ? JSON.parse(readFileSync(env.TASKBUS_RESULT, 'utf8')) : undefined;

  /** Points the agent at a server that gives `script`'s replies: a function's, or a list's in order. */
  async function serve(script) {
    let next = 0;
    const server = await startModelServer(Array.isArray(script) ? () => script[next++] : script);
    t.after(server.close);
    env.ANTHROPIC_BASE_URL = server.url;
    return server;
  }

  return {
    root,
    workspace,
    job,
    env,
    events,
    waits,
    clock,
    result,
    serve,
    path: (path) => join(workspace, path),
    read: (path) => readFileSync(join(workspace, path), 'utf8'),
    tool: (name, input) =>
      callTool(toolsFor(job), { name, input }, openAttempt(job, surroundings), { changed: [], steps: [], note: '' }),

    /** One attempt, in this process. With no script there is no server. */
    async run(script, { brief = BRIEF, rejections = 0 } = {}) {
      const server = script && (await serve(script));
      events.length = 0;
      await runAgent(job, brief, surroundings);
      assert.equal(server?.rejected.length ?? 0, rejections, server?.rejected.join('\n'));
      return { result: result(), stop: events.find(({ type }) => type === 'stop'), requests: server?.requests };
    },
  };
}
