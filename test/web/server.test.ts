import assert from 'node:assert/strict';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { serve } from '../support/dashboard.ts';
import { Record } from '../support/puppeteer.ts';
import { HOLD, rig, task } from '../support/rig.ts';

/** Talks to the dashboard at `url`. `fetch` would not send another Host. */
function clientOf(url) {
  const { port, searchParams } = new URL(url);
  const send = async (route, { query, body, headers } = {}) => {
    const path = `${route}?${new URLSearchParams({ token: searchParams.get('token'), ...query })}`;
    const method = body === undefined ? 'GET' : 'POST';
    return (
      await once(request({ host: '127.0.0.1', port, path, method, headers, agent: false }).end(body), 'response')
    )[0];
  };
  const call = async (route, options) => {
    const response = await send(route, options);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const patches = async () => {
    const record = new Record();
    createInterface(await send('/events'))
      .on('line', (line) => line.startsWith('data: ') && record.add(JSON.parse(line.slice(6))))
      .on('error', () => {});
    return record;
  };
  return { port, call, patches, act: (action) => call('/action', { body: JSON.stringify(action) }) };
}

test('answers only its own page, serves only artifacts, and refuses bad input by name', async (t) => {
  const project = await rig(t, {
    tasks: [task('a'), task('b')],
    files: { '.state/specs/a.md': 'A spec', 'private.txt': 'Not for the page' },
  });
  symlinkSync(project.path('private.txt'), project.path('.state/specs/link.md'));
  symlinkSync(project.root, project.path('.state/docs'));
  const { url } = await serve(project);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  const { port, call, act, patches } = clientOf(url);

  assert.match((await call('/')).headers['content-security-policy'], /^default-src 'none'; script-src 'sha256-/);
  const body = JSON.stringify({ type: 'cancel', id: 'a' });
  for (const route of ['/', '/events', '/task', '/attempt', '/artifact', '/action']) {
    const status = async (options) => (await call(route, { ...options, ...(route === '/action' && { body }) })).status;
    assert.equal(await status({ query: { token: '' } }), 401);
    assert.equal(await status({ query: { token: 'x'.repeat(32) } }), 401);
    assert.equal(await status({ headers: { Host: `other.test:${port}` } }), 403);
    assert.equal(await status({ headers: { Origin: 'null' } }), 403);
  }

  assert.equal((await call('/artifact', { query: { path: '.state/specs/a.md' } })).body, '{"text":"A spec"}');
  const outside = ['private.txt', '.state/config.yaml', '.state/specs/../../private.txt', project.path('private.txt')];
  for (const path of [...outside, '.state/specs/link.md', '.state/docs/private.txt', '.state/specs/\0'])
    assert.equal((await call('/artifact', { query: { path } })).status, 404, path);
  project.write({ '.state/run/brief.md': 'Not for the page', 'brief.md': 'Not for the page' });
  for (const id of ['..', '../../..']) assert.doesNotMatch((await call('/attempt', { query: { id } })).body, /Not for/);

  for (const [action, status, words] of [
    [{ type: 'cancle', id: 'a' }, 400, /Did you mean cancel/],
    [{ type: 'cancel', id: 7 }, 400, /needs \\"id\\", as text/],
    [{ type: 'retry', id: 'nobody' }, 400, /nobody/],
    [{ type: 'prioritise', id: 'a', priority: 'P9' }, 400, /P9/],
    [{ type: 'add', description: 'x'.repeat(200_000) }, 413, /too long/],
    [null, 400, /not an action/],
  ]) {
    const refused = await act(action);
    assert.equal(refused.status, status);
    assert.match(refused.body, words);
  }
  assert.deepEqual(project.statuses(), { a: 'Pending', b: 'Pending' });

  const feed = await patches();
  assert.deepEqual((await feed.until(() => true)).order, ['a', 'b']);
  project.edit((_overview, { b }) => Object.assign(b, { description: 'Edited' }));
  const patch = await feed.until(({ tasks }) => tasks?.length === 1);
  assert.deepEqual([Object.keys(patch), patch.tasks[0].description], [['tasks'], 'Edited']);

  assert.match((await project.exits(2, 'ui', '--no-open', '--port', port)).stderr, /is in use/);
});

test('a request starts a run, which outlives the dashboard and leaves a saved plan for its approval', async (t) => {
  const subtasks = [{ description: 'Write it', suggested_mode: 'coder-monk' }, { description: 'And this' }];
  const project = await rig(t, {
    agent: ({ taskId, mode }) => {
      if (taskId === undefined) return { result: { outcome: 'plan' } };
      return mode === 'strategic-planner' ? { result: { planned_subtasks: subtasks } } : HOLD;
    },
  });
  const ui = await serve(project);
  const { act, patches } = clientOf(ui.url);
  const feed = await patches();
  assert.equal((await act({ type: 'request', text: '--add a login page' })).status, 200);
  const { questions } = await feed.until((patch) => patch.questions?.[0]?.kind === 'plan');
  assert.match(questions[0].question, /--add a login page/);

  assert.match((await act({ type: 'stop' })).body, /Stopped/);
  assert.match((await act({ type: 'start' })).body, /started/);
  assert.match((await act({ type: 'start' })).body, /pid \d+/);
  await act({ type: 'add', description: 'Meanwhile' });
  const meanwhile = await project.attempts.until({ mode: 'coder-monk' });
  assert.match(meanwhile.taskId, /meanwhile/);
  assert.equal(project.task('010').status, 'Blocked');
  assert.match((await ui.kill('SIGINT')).stdout, /token/);
  await meanwhile.finish();
  await project.saved((tasks) => tasks[meanwhile.taskId].status === 'Done');
});

test('demo --ui serves the example at work, and ends at Ctrl-C', async (t) => {
  const project = await rig(t);
  project.env.TMPDIR = project.outside;
  const demo = project.start('demo', '--ui', '--no-open', '--json');
  const { url, request: asked } = await demo.events.until({ type: 'demo_started' });
  await (await clientOf(url).patches()).until((patch) => JSON.stringify(patch).includes(asked));
  assert.equal((await demo.kill('SIGINT')).code, 0);
});
