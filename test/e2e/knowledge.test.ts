import assert from 'node:assert/strict';
import { test } from 'node:test';
import { packageFile } from '../../src/platform/package-files.ts';
import { HOLD, rig, task } from '../support/rig.ts';

const TASKBUS = `"${process.execPath}" "${packageFile('dist', 'taskbus.cjs')}"`;
const call = (name, input) => ({ calls: [{ name, input }], usage: { input_tokens: 100_000 } });
const blocked = (kind, question) => ({ result: { status: 'Blocked', blocked_on: { kind }, questions: [question] } });

test("the built-in agent's question reaches the live state from its worktree, and is paid for once", async (t) => {
  const heard = [];
  const model = ({ brief, turn, toolResults }) => {
    if (brief.includes('# Answer this question')) {
      assert.match(brief, /Banks round half to even/);
      const answer = { summary: 'In money.js.', output_references: ['money.js'], confidence: 80 };
      return call('finish', { status: 'Done', ...answer });
    }
    if (turn === 0) return call('ask', { question: 'Where are prices rounded?' });
    if (turn === 2) return call('finish', { status: 'Done' });
    heard.push(toolResults[0].text);
    return call('write', { path: 'total.js', content: 'total' });
  };
  const config = { prices: { 'claude-sonnet-5-6': { input: 1, output: 1 } } };
  const project = await rig(t, { tasks: [task('a')], model, config, git: true, files: { 'money.js': '' } });
  project.write({ '.state/knowledge/rounding.md': 'Banks round half to even.' });
  const { summary } = await project.exits(0, 'run', '--json');
  assert.deepEqual(heard, ['In money.js.\n\nConfidence: 80\nSources: money.js']);
  assert.deepEqual([summary.spend.cost_usd, project.task('a').progress.cost_usd], [0.4, 0.4]);
  const offersAsk = project.server.requests.map(({ tools }) => tools.includes('ask'));
  assert.deepEqual(offersAsk, [true, false, true, true]);
  assert.match(project.git('ls-files'), /knowledge\/research\/where-are-prices-rounded-\w+\.md/);
  assert.equal(project.git('status', '--porcelain'), '');

  // The task's change has landed since.
  assert.equal((await project.json('ask', 'Where are prices rounded?')).answered_by, 'mode');
  const again = await project.json('ask', 'where are prices  rounded');
  assert.deepEqual([again.answer, again.answered_by, project.server.requests.length], ['In money.js.', 'note', 5]);
  const { stdout } = await project.exits(0, 'knowledge', 'pric');
  assert.match(stdout, /^Where are prices rounded\?\n.*background {2}confidence 80\n {2}In money\.js\.\n$/);
});

test('a long question is a subtask, whose answer and notes reach the step that asked and later tasks', async (t) => {
  const agent = ({ taskId, mode, number }) => {
    if (mode === 'researcher') return { result: { summary: 'Only the exporter does.', confidence: 'high' } };
    if (taskId === 'b') return {};
    if (number === 1) return { shell: `${TASKBUS} ask --long "Who relies on the order?"` };
    const note = { title: 'Invoices', text: 'They are numbered per year.', theme: 'Billing', kind: 'Decision' };
    return { result: { knowledge: [note] } };
  };
  const tasks = [task('a'), task('b', { dependencies: ['a'], description: 'Print an invoice' })];
  const project = await rig(t, { tasks, agent });
  await project.exits(0, 'run', '--jobs', '2');
  const [first, research, second, later] = project.attempts.all;
  assert.deepEqual([project.task(research.taskId).parentTaskId, second.taskId, later.taskId], ['a', 'a', 'b']);
  assert.doesNotMatch(first.brief, /What the project knows/);
  assert.match(second.brief, /Only the exporter does/);
  assert.match(later.brief, /## Invoices\n\(\d{4}-\d\d-\d\d, fact, \.state\/knowledge\/billing\/.*\nThey are numbered/);
});

test('each stage gets its kinds of note, and the curated answer is given again until a file changes', async (t) => {
  const kinds = ['background', 'example', 'edge-case', 'fact'];
  const notes = [...kinds, ...Array(6).fill('example')].map((kind, at) => [
    `.state/knowledge/speed/${at}.md`,
    `---\nkind: ${kind}\n---\nIt is fast, says note ${at}.`,
  ]);
  const agent = ({ mode }) => ({ result: { summary: `By a cache, says ${mode}.`, confidence: 75 } });
  const project = await rig(t, { agent, git: true, files: { 'a.js': '1', ...Object.fromEntries(notes) } });
  const request = ['run', '--flow', 'consensus', '--json', 'Why is it fast?'];
  await project.exits(0, ...request);
  assert.deepEqual(
    project.attempts.all.map(({ brief }) =>
      [...brief.matchAll(/^\([\d-]{10}, ([\w-]+),/gm)].map(([, kind]) => kind).sort(),
    ),
    [['background', 'fact'], Array(5).fill('example'), ['edge-case'], ['fact']],
  );

  const answer = 'By a cache, says consensus-curator.';
  assert.equal((await project.exits(0, 'run', '--json', 'why is it fast')).summary.answer, answer);
  assert.equal((await project.json('ask', 'Why is it fast?')).answer, answer);
  assert.deepEqual([project.attempts.all.length, project.git('status', '--porcelain')], [4, '']);
  project.write({ 'a.js': '2' });
  await project.exits(0, ...request);
  assert.equal(project.attempts.all.length, 8);
});

test('a decision is asked once, an unsafe boundary every time, and a dismissed question returns', async (t) => {
  const agent = ({ taskId, number }) => {
    if (taskId === 'slow') return HOLD;
    if (number > 1 && taskId !== 'same') return {};
    if (number > 2) return {};
    return blocked(taskId === 'unsafe' ? 'unsafe' : 'decision', 'Which database?');
  };
  const tasks = [task('first'), task('slow'), ...['same', 'unsafe'].map((id) => task(id, { dependencies: ['first'] }))];
  const project = await rig(t, { tasks, agent });
  const run = project.start('run', '--jobs', '4', '--json');
  const asked = async (taskId) => (await run.events.until({ type: 'question_asked', taskId })).question;
  const edit = (question, fields) =>
    project.write({ [`.state/questions/${question.id}.json`]: { ...question, ...fields } });
  edit(await asked('first'), { answer: 'Postgres' });

  // Told from memory, it asks again, and so gets the person.
  assert.match((await asked('same')).details, /you answered:\nPostgres/);
  const remembered = run.events.where({ type: 'question_answered', taskId: 'same' });
  assert.deepEqual(
    remembered.map(({ answer, by }) => [answer, by]),
    [['Postgres', 'coordinator']],
  );
  assert.match((await project.attempts.until({ taskId: 'same', number: 2 })).brief, /answered\nPostgres/);
  const { stdout } = await project.exits(0, 'answer', 'same', 'SQLite');
  assert.match(stdout, /Which holds\?.*Postgres.*SQLite.*answer same keep.*replace.*both/s);
  await project.exits(0, 'answer', 'same', 'replace');
  assert.match((await project.attempts.until({ taskId: 'same', number: 3 })).brief, /answered\nSQLite/);

  const unsafe = await asked('unsafe');
  assert.equal(unsafe.answer, '');
  assert.equal((await project.json('dismiss', 'unsafe')).dismissals, 1);
  await run.events.until({ type: 'status_changed', taskId: 'same', to: 'Done' });
  assert.deepEqual(await project.json('inbox'), { questions: [], problems: [], dismissed: 1 });
  edit(unsafe, { dismissals: 1, not_before: new Date(Date.now() + 200).toISOString() });
  await run.events.until(({ type, question }) => type === 'question_asked' && question.dismissals === 1);
  await (await project.attempts.until({ taskId: 'slow' })).finish();
  assert.equal((await run.exited).code, 3);
});
