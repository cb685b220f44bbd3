import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { test } from 'node:test';
import { mayAssume } from '../../src/core/question/question.ts';
import { confidenceOf } from '../../src/core/report/result.ts';
import { readNotes } from '../../src/knowledge/notes.ts';
import { repositoryDigest } from '../../src/knowledge/repository-digest.ts';
import { searchNotes } from '../../src/knowledge/search.ts';
import { check } from '../../src/project/edit/check.ts';
import { ask } from '../../src/project/inbox/ask.ts';
import { answer, dismiss, inbox } from '../../src/project/inbox/inbox.ts';
import { saveKnowledge, searchKnowledge } from '../../src/project/knowledge.ts';
import { run } from '../../src/project/run/run.ts';
import { fromMemory, withMemory } from '../../src/questions/memory.ts';
import { readJournal } from '../../src/store/journal.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { rig, task } from '../support/rig.ts';

// Consultations here inherit this process's environment.
for (const name of Object.keys(process.env)) if (name !== 'PATH') delete process.env[name];

/** Its runner is a shell that gives the result last passed to `says`, and counts its calls. */
async function scripted(t, { notes = {}, config, ...options } = {}) {
  const command = 'echo >> ../outside/calls; . ../outside/result > "$TASKBUS_RESULT"';
  const files = Object.fromEntries(Object.entries(notes).map(([name, text]) => [`.state/knowledge/${name}`, text]));
  const project = await rig(t, {
    ...options,
    files,
    config: { runner: 'sh', runners: { sh: { command } }, ...config },
  });
  const script = (text) => project.write({ '../outside/result': text });
  const says = (result) => script(`cat <<'END'\n${JSON.stringify({ status: 'Done', ...result })}\nEND`);
  const calls = () => project.read('../outside/calls')?.length ?? 0;
  const layout = layoutOf(project.root);
  const texts = () =>
    readNotes(layout)
      .notes.map(({ text }) => text)
      .sort();
  return { project, layout, script, says, calls, texts };
}

/** Opens a question for the person, as an unsure answer does. */
async function unsure({ layout, says }, question) {
  says({ summary: 'A guess.', confidence: 59 });
  return (await ask(layout, question)).questionId;
}

test('a note reads the same however it was saved, and a broken one stops no other', async (t) => {
  const text =
    '---\nTitle: Café prices\nKind: Edge cases\ndate: 2026/3/1\nconfidence: 80%\ntags: [x]\n---\nRound “up”.\n';
  const notes = {
    'a/utf8.md': text,
    'a/bom-crlf.md': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'a/utf16.MD': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'a/western.md': Buffer.from(text.replace('“', '\x93').replace('”', '\x94'), 'latin1'),
    'broken.md': '---\ntitle: [cafe\n---\nText',
    'vague.md': '---\ndate: 01/02/2026\n---\n# Tea\nHot',
  };
  const { layout } = await scripted(t, { notes });
  const { matches, problems } = searchKnowledge(layout, 'cafe');
  const read = { title: 'Café prices', text: 'Round “up”.', date: '2026-03-01', kind: 'edge-case', confidence: 80 };
  assert.deepEqual(
    matches.map(({ file, taskId, ...note }) => note),
    Array(4).fill(read),
  );
  assert.deepEqual(
    problems.map(({ severity, file, line }) => `${severity} ${file.split('/').at(-1)}:${line}`),
    ['warning western.md:2', 'error broken.md:3', 'warning vague.md:2'],
  );
  assert.deepEqual(await check(layout), { ok: false, problems, fixed: [] });
  assert.equal(searchKnowledge(layout, 'hot').matches[0].title, 'Tea');
  assert.deepEqual([0.85, '85', 'High', 101, 'so-so'].map(confidenceOf), [85, 85, 90, undefined, undefined]);
  assert.deepEqual([1, '1', '1%', '1.0', 0, '0,5', 1.5].map(confidenceOf), [1, 1, 1, 100, 0, 50, 2]);
});

test("a search takes the kinds asked for, notes of no kind and other projects' notes, the newer first", async (t) => {
  const note = (kind, date) => `---\ntitle: Caching\nkind: ${kind}\ndate: ${date}\n---\nThe cache expires.`;
  const today = new Date().toISOString().slice(0, 10);
  const notes = {
    'a-old.md': note('fact', '2020-01-01'),
    'b-new.md': note('fact', today),
    'example.md': note('example', today),
    'plain.md': 'Clear the cache after a deploy, and tell the team.',
    'unrelated.md': 'Tabs.',
  };
  const { project, layout } = await scripted(t, { notes, config: { knowledge_folders: ['../outside', '../gone'] } });
  const found = searchNotes(readNotes(layout).notes, 'Fix the caches', { limit: 5, kinds: ['facts'] });
  assert.deepEqual(
    found.map(({ name }) => name),
    ['b-new.md', 'a-old.md', 'plain.md'],
  );
  project.write({ '../outside/.state/knowledge/theirs.md': 'Queues drain.', '../outside/README.md': 'Queues.' });
  const { matches, problems } = searchKnowledge(layout, 'queue');
  assert.deepEqual(
    matches.map(({ text }) => text),
    ['Queues drain.'],
  );
  assert.match(problems[0].message, /There is no knowledge folder .*gone/);
});

test("equal notes merge for nothing, near ones by the model, and a person's is never rewritten", async (t) => {
  const { project, layout, says, calls, texts } = await scripted(t);
  const save = (text) => saveKnowledge(layout, { title: 'Port of the test server', text, theme: '../Testing' });
  const { file } = await save('The test server listens on port 4000.');
  assert.match(file, /^\.state\/knowledge\/testing\/port-of-the-test-server-\w{6}\.md$/);
  assert.deepEqual([await save('the test server  listens on port 4000'), calls()], [{ file, outcome: 'known' }, 0]);

  const merged = 'The test server listens on port 4000, on loopback.';
  says({ outcome: 'merge', summary: merged, usage: { cost_usd: 0.01 } });
  assert.deepEqual(
    [await save('The test server listens on loopback.'), texts()],
    [{ file, outcome: 'merged' }, [merged]],
  );
  assert.equal(readJournal(layout).find(({ type }) => type === 'spent').usage.cost_usd, 0.01);

  appendFileSync(project.path(file), 'Ask Ops first.\n');
  const theirs = project.read(file);
  says({ outcome: 'covered' });
  assert.equal((await save('The test server listens on a port.')).outcome, 'known');
  says({ outcome: 'merge', summary: 'Lost.' });
  assert.equal((await save('The test server listens on port 4001.')).outcome, 'saved');
  assert.deepEqual([project.read(file), texts().length, calls()], [theirs, 2, 3]);
  await assert.rejects(save(' '), /needs a title and a text/);
});

test("a repository's digest follows its files, committed or not, and not the live state", async (t) => {
  const { project } = await scripted(t, { git: true });
  const digests = [await repositoryDigest(project.root)];
  for (const files of [
    { '.state/knowledge/a.md': 'x', 'project_overview.json': {} },
    { 'a.js': '1' },
    { 'a.js': '2' },
  ]) {
    project.write(files);
    digests.push(await repositoryDigest(project.root));
  }
  assert.deepEqual(
    digests.map((digest) => digests.indexOf(digest)),
    [0, 0, 2, 3],
  );
});

test('an answer that cites the plan is not given twice, and one that overruns goes to the person', async (t) => {
  const { layout, says, script, calls, texts } = await scripted(t);
  for (const summary of ['Two.', 'One.']) {
    says({ summary, confidence: 'high', output_references: ['project_overview.json'] });
    assert.equal((await ask(layout, 'How many tasks are open?')).answer, summary);
  }
  assert.deepEqual([calls(), texts()], [2, ['One.']]);

  const slow = await scripted(t, { config: { timeouts: { attempt_seconds: 0.1 } } });
  slow.script('sleep 600');
  const late = await ask(slow.layout, 'Why?');
  assert.match(late.next, /ran out of time.*inbox/);
  assert.deepEqual(
    inbox(slow.layout).questions.map(({ id }) => id),
    [late.questionId],
  );
  script('sleep 600');
  await assert.rejects(ask(layout, 'Why?', { signal: AbortSignal.abort() }), { name: 'AbortError' });
  assert.deepEqual(inbox(layout).questions, []);
});

test('a secret reaches no note, and an answer written into a question counts at once', async (t) => {
  const world = await scripted(t);
  const { project, layout, says, texts } = world;
  const token = `ghp_${'aB3'.repeat(12)}`;
  says({ summary: `It is ${token} in CI.`, confidence: 60 });
  await ask(layout, 'Which token?');
  await saveKnowledge(layout, { title: 'Deploys', text: `Release with ${token} only.` });
  assert.deepEqual(texts(), ['It is [secret] in CI.', 'Release with [secret] only.']);

  const file = `.state/questions/${await unsure(world, 'Tabs or spaces?')}.json`;
  project.write({ [file]: { ...JSON.parse(project.read(file)), answer: 'Tabs' } });
  const asked = await ask(layout, 'tabs or spaces');
  assert.deepEqual([asked.answer, asked.sources], ['Tabs', [file]]);
});

test('a similar question shows the earlier answer, and a contradiction is kept, replaced or both', async (t) => {
  const outcomes = { keep: ['Postgres'], replace: ['MySQL'], both: ['MySQL', 'Postgres'] };
  for (const [choice, remembered] of Object.entries(outcomes)) {
    const world = await scripted(t);
    const { layout } = world;
    await answer(layout, await unsure(world, 'Which database holds orders?'), 'Postgres');
    assert.equal((await ask(layout, 'which database holds orders')).answered_by, 'memory');
    const id = await unsure(world, 'Which database should hold the new orders?');
    assert.match(inbox(layout).questions[0].details, /A guess\..*holds orders\?", you answered:\nPostgres/s);
    assert.equal((await answer(layout, id, 'MySQL')).follow_up.options.length, 3);
    await answer(layout, id, `${choice}: Tell Ops.`);
    assert.deepEqual([world.texts(), inbox(layout).questions], [remembered, []]);
    assert.equal(
      readJournal(layout).findLast(({ type }) => type === 'question_answered').answer,
      `${remembered[0]}\nTell Ops.`,
    );
  }
});

test('memory approves nothing, and a remembered word is never taken for an option', async (t) => {
  const decision = (question, text) => `---\nkind: decision\nquestion: ${question}\n---\n${text}`;
  const notes = { 'a.md': decision('Land it?', 'approve'), 'b.md': decision('On a timeout?', 'cancel') };
  const world = await scripted(t, { notes });
  const { layout } = world;
  const options = [{ label: 'continue' }, { label: 'cancel' }];
  const kinds = ['plan', 'change', 'step', 'rewound', 'proposal', 'blocked'];
  for (const fields of [...kinds.map((kind) => ({ kind })), { kind: 'blocked', blocked_on: 'unsafe' }]) {
    const question = { id: 'q', taskId: 'a', question: 'Land it?', options, ...fields };
    assert.deepEqual([withMemory(layout, {}, question), mayAssume(question)], [question, false]);
  }
  assert.equal(fromMemory(layout, { question: 'On a timeout?', options }).answer, 'continue: cancel');
  await answer(layout, await unsure(world, 'May I go ahead with this change?'), 'Yes');
  assert.deepEqual(world.texts(), ['approve', 'cancel']);
});

test('with clarity, the score sets the number of follow-ups, and the person can end them', async (t) => {
  const world = await scripted(t, { config: { clarity: true } });
  const { layout, says } = world;
  const followUps = async (topic, confidence, reply) => {
    const id = await unsure(world, `${topic}?`);
    says({ confidence, questions: ['Which?'] });
    let count = 0;
    while ((await answer(layout, id, count === 0 ? topic : reply)).follow_up) count++;
    return count;
  };
  assert.equal(await followUps('Colour', 85, 'Red'), 0);
  assert.equal(await followUps('Font', 70, 'Serif'), 1);
  assert.equal(await followUps('Size', 69, '2'), 3);
  assert.equal(await followUps('Shape', 10, 'Round, and that’s final.'), 1);
  assert.equal(await followUps('Tone', undefined, ''), 0);
  assert.equal(await followUps('Vague', 'low', 'that is final'), 1);
  assert.equal(await followUps('Weight', 0.95, ''), 0);
  assert.equal(await followUps('Width', 1, 'that is final'), 1);
  assert.deepEqual(world.texts(), [
    'Colour',
    'Font\nWhich? Serif',
    'Shape\nWhich? Round',
    `Size${'\nWhich? 2'.repeat(3)}`,
    'Tone',
    'Vague',
    'Weight',
    'Width',
  ]);
});

test('after three dismissals the agent goes on with an assumption, but not past an unsafe boundary', async (t) => {
  const ids = ['decision', 'unsafe', 'number', 'twin'];
  const { project, layout, script, texts } = await scripted(t, { tasks: ids.map((id) => task(id)) });
  script(`case $TASKBUS_TASK_ID in number|twin) set decision 'How many?';; *) set $TASKBUS_TASK_ID 'Drop it?';; esac
    printf '{"taskId":"%s","status":"Blocked","blocked_on":{"kind":"%s"},"questions":["%s"]}' $TASKBUS_TASK_ID "$1" "$2"`);
  assert.equal((await run(layout)).counts.Blocked, 4);
  await answer(layout, 'number', '2');
  for (const id of ['decision', 'unsafe']) {
    const away = Date.parse((await dismiss(layout, id)).not_before) - Date.now();
    assert.ok(away > 25 * 60_000 && away <= 30 * 60_000);
    await dismiss(layout, id);
    assert.equal(project.task(id).status, 'Blocked');
    await dismiss(layout, id);
  }
  assert.deepEqual(Object.values(project.statuses()), ['In Progress', 'Blocked', 'In Progress', 'In Progress']);
  assert.deepEqual(project.task('decision').progress.assumptions, ['Went on with no answer to: Drop it?']);
  assert.deepEqual(texts(), ['2']);
});
