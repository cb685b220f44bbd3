import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { createInPlace } from '../../src/workspaces/in-place.ts';
import { checkedProject, taskWith } from '../support/checked-project.ts';
import { eventually } from '../support/programs.ts';

function setUp(checks) {
  const project = checkedProject(checks);
  const workspaces = createInPlace(project.options);
  const defaults = { final: true, wrote: true, needsApproval: false };
  const land = (id, verify, more) =>
    workspaces.land({ id, task: taskWith({ verify }, id), signal: new AbortController().signal, ...defaults, ...more });
  return { ...project, workspaces, land };
}

const kindsOf = async (...landings) => (await Promise.all(landings)).map(({ kind }) => kind);

test('the workspace is the project, and closing it refuses nothing', async () => {
  const { workspaces, root } = setUp();
  assert.deepEqual(await workspaces.open('a'), { folder: root, conflicts: [] });
  assert.deepEqual(await workspaces.close('a', root, { edit: [], outputs: ['gone'] }), { secrets: [] });
});

test('with nothing to run, a task lands before the event loop turns', async () => {
  const { land, root } = setUp({ spare: { run: 'false', on_demand: true } });
  const turn = new Promise((resolve) => setImmediate(resolve, 'too late'));
  assert.deepEqual(await Promise.race([land('a'), turn]), { kind: 'landed', evidence: { commands: [] } });
  assert.deepEqual(readdirSync(root), []);
});

test('checks wait for the final landing, and are skipped if nothing could be written', async () => {
  const { land, runs } = setUp({ test: 'ran test; false' });
  const early = land('a', 'ran a', { final: false, needsApproval: true });
  const readOnly = land('b', 'ran b', { wrote: false, needsApproval: true });
  assert.deepEqual(await kindsOf(early, readOnly), ['landed', 'landed']);
  assert.deepEqual(runs(), ['b']);
});

test('requests of one tick share a run of the checks, and a later one gets its own', async () => {
  const { land, runs } = setUp({ test: 'ran test' });
  const batch = kindsOf(land('a', 'ran a'), land('b', 'false'), land('c', undefined, { needsApproval: true }));
  await eventually(() => runs().length > 0);
  assert.deepEqual(await kindsOf(land('d')), ['landed']);
  assert.deepEqual(await batch, ['landed', 'refused', 'checked']);
  assert.deepEqual(runs(), ['test', 'a', 'test']);
});

test('a red check refuses all who wrote, and points to those who failed their own verify', async () => {
  const { land } = setUp({ test: 'echo red; false' });
  const [a, b, c] = await Promise.all([land('a', 'true'), land('b', 'exit 4'), land('c', 'true', { wrote: false })]);
  assert.deepEqual([a.kind, b.kind, c.kind], ['refused', 'refused', 'landed']);
  assert.match(a.details, /failed its own verify: b\..*\nred\n/s);
  assert.equal(b.reason, 'The verify command `exit 4` failed. The check "test" failed.');
  assert.doesNotMatch(b.details, /Other work/);
});

test('a fix command works in the folder itself', async () => {
  const { land } = setUp({ lint: { run: 'test -e tidy', fix: 'touch tidy' } });
  assert.deepEqual(await land('a', 'test -e tidy'), {
    kind: 'landed',
    evidence: {
      commands: [
        { check: 'lint', run: 'test -e tidy', outcome: 'pass' },
        { run: 'test -e tidy', outcome: 'pass' },
      ],
    },
  });
});

test('a step runs all checks with verify, or one without', async () => {
  const { workspaces } = setUp({ lint: 'true' });
  const request = { task: taskWith({ verify: 'false' }), signal: new AbortController().signal };
  const verdicts = await Promise.all(['all', 'lint', 'other'].map((which) => workspaces.check({ ...request, which })));
  assert.deepEqual(
    verdicts.map(({ outcome }) => outcome),
    ['fail', 'pass', 'skipped'],
  );
});

test('a cancelled task does not land, and the shared run goes on for the others', async () => {
  const { land, runs } = setUp({ test: 'ran test; sleep 0.1' });
  const controller = new AbortController();
  const batch = kindsOf(land('a', 'ran a; sleep 600', { signal: controller.signal }), land('b'));
  await eventually(() => runs().length > 0);
  controller.abort();
  assert.deepEqual(await batch, ['held', 'landed']);
});

test('dispose ends a running check, and starts no other', async () => {
  const { land, runs, workspaces } = setUp({ test: 'ran test; sleep 600' });
  const first = land('a');
  await eventually(() => runs().length > 0);
  const second = land('b');
  await workspaces.dispose();
  assert.deepEqual([await kindsOf(first, second), runs()], [['held', 'held'], ['test']]);
});
