import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { HOLD, task } from '../../support/rig.ts';
import { binOf, rigOn } from '../built.ts';
import { addSchema } from './formats.ts';
import { Surface } from './surface.ts';

/** The dashboard lists neither its routes nor its actions, so each is tried. These are `[type, required, optional]`. */
const ACTIONS = [
  ['add', { description: 'One more' }],
  ['add', { description: 'And another' }, { mode: 'fixer', flow: 'direct', priority: 'P2', after: '010' }],
  ['prioritise', { id: '030', priority: 'P1' }],
  ['cancel', { id: '030' }],
  ['retry', { id: '030' }],
  ['dismiss', { id: '020' }],
  ['answer', { id: '020', text: 'Use the blue one' }],
  ['start', {}, { only: '030' }],
  ['stop', {}],
  ['start', {}],
  ['request', { text: 'Build a shop' }],
  ['stop', {}],
];

/** The MCP tools with their inputs, and the keys of their answers. */
export async function mcp(build, t) {
  const surface = new Surface();
  const project = await rigOn(build, t, { config: { runner: 'external' } });
  const client = new Client({ name: 'test', version: '1' });
  const args = [binOf(build), 'mcp', '--wait', '200'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: project.root, env: project.env }),
  );
  try {
    for (const { name, inputSchema } of (await client.listTools()).tools)
      addSchema(surface, `takes ${name}`, inputSchema);
    const call = async (name, input = {}) => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      surface.addValue(`gives ${name}`, isError ? undefined : JSON.parse(content[0].text));
    };
    await call('submit_request', { request: 'Write the menu', route: 'code' });
    await call('add_tasks', { tasks: [{ description: 'Pick a colour' }] });
    await call('next_task', { taskId: '010' });
    await call('report_task', { taskId: '010', status: 'Done', summary: 'Wrote it.' });
    await call('next_task', { taskId: '020' });
    await call('report_task', { taskId: '020', status: 'Blocked', blocked_on: { kind: 'unsafe', detail: 'May I?' } });
    await call('status');
    await call('show_task', { taskId: '010' });
    await call('answer_question', { id: '020', answer: 'cancel' });
    await call('save_knowledge', { title: 'Brewing', text: 'Steep tea.' });
    await call('search_knowledge', { query: 'tea' });
    await call('ask_question', { question: 'Who pays the rent?' });
  } finally {
    await client.close();
  }
  return surface;
}

/** The dashboard's routes with the keys of their answers, and the actions that it takes. */
export async function dashboard(build, t) {
  const surface = new Surface();
  const deeds = {
    '010:feat:lands': { result: { summary: 'Did it.', usage: { cost_usd: 0.25 } } },
    '020:feat:asks': { result: { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Which colour?' } } },
  };
  let isHeld = false;
  const project = await rigOn(build, t, {
    tasks: [task('010:feat:lands'), task('020:feat:asks'), task('030:feat:waits')],
    files: { '.state/specs/shop.md': '# Shop\n' },
    agent: ({ taskId }) => (isHeld && taskId ? HOLD : (deeds[taskId] ?? { result: { outcome: 'code' } })),
  });
  await project.exits(3, 'run', '--only', '010', '020');
  isHeld = true;
  const ui = project.start('ui', '--no-open', '--json');
  const started = await ui.events.until((line) => line.url);
  surface.addValue('gives ui json', started);
  const send = (path, query, init) => {
    const url = new URL(started.url);
    url.pathname = path;
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
    return fetch(url, init);
  };
  const get = async (path, query = {}) => {
    const response = await send(path, query);
    const name = `gives GET ${path}${Object.keys(query).map((key) => `?${key}`)}`;
    const [type] = response.headers.get('content-type').split(';');
    surface.add(`${name} response`, [`"${response.status} ${type}"`]);
    const body = await bodyOf(response, type);
    surface.addValue(name, body);
    return body;
  };
  const post = (body) => send('/action', {}, { method: 'POST', body: JSON.stringify(body) });

  try {
    await get('/');
    await get('/events');
    await get('/task', { id: '010' });
    await get('/attempt', { id: project.attempts.all[0].env.TASKBUS_BRIEF.split(/[/\\]/).at(-2) });
    await get('/artifact', { path: '.state/specs/shop.md' });
    const refused = await post({ type: 'no-such-action' });
    surface.addValue(`gives POST /action ${refused.status}`, await refused.json());
    for (const [type, required, optional] of ACTIONS) {
      const body = { type, ...required, ...optional };
      // A field that is read is refused when it is no text. One that has been dropped would be passed over.
      const read = [];
      for (const field of Object.keys(body).slice(1))
        if ((await post({ ...body, [field]: [] })).status === 400) read.push(field);
      const response = await post(body);
      if (!response.ok) continue;
      surface.addValue('gives POST /action 200', await response.json());
      if (!optional) surface.add(`takes POST /action {${type}}`, ['object']);
      for (const field of read) surface.add(`takes POST /action {${type}}.${field}`, ['string'], field in required);
    }
  } finally {
    // A run that the page has started outlives the page.
    await ui.kill();
    await project.start('stop').exited;
  }
  return surface;
}

/** Of a stream of events, this is the first, which holds the whole snapshot. */
async function bodyOf(response, type) {
  if (type === 'application/json') return response.json();
  if (type !== 'text/event-stream') return response.text();
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    const [, data] = /^data: (.*)\n/m.exec(text) ?? [];
    if (data) return JSON.parse(data);
  }
}
