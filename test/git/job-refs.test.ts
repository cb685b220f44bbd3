import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { JobRefs } from '../../src/features/workers/client/job-refs.ts';
import { findRepository } from '../../src/git/repository.ts';
import { gitIn, newRepository, scratchFolder, writeFiles } from '../support/git-project.ts';

/** The hub notes each push, and refuses any commit whose subject is "Refused". */
async function withHub() {
  const top = newRepository({ 'a.txt': 'one\n' });
  const hub = scratchFolder();
  gitIn(hub, 'init', '-q', '--bare', '--template=');
  writeFiles(hub, {
    pushes: '',
    'hooks/pre-receive':
      '#!/bin/sh\necho >> pushes\nwhile read old new ref; do git log -1 --format=%s $new 2>&1 | grep -qx Refused && exit 1; done; exit 0',
  });
  gitIn(top, 'remote', 'add', 'hub', hub);
  const repository = await findRepository(top);
  return {
    top,
    open: () => JobRefs.open(repository, { redis: '', remote: 'hub', queue: 'q' }),
    pushes: () => readFileSync(join(hub, 'pushes'), 'utf8').length,
    names: () => gitIn(hub, 'for-each-ref', '--format=%(refname:lstrip=3)').split('\n').filter(Boolean),
  };
}

test('jobs that start from one commit share a push, and the last to end deletes the refs of all', async () => {
  const { top, open, pushes, names } = await withHub();
  const commit = gitIn(top, 'rev-parse', 'HEAD');
  const senders = ['a', 'b', 'c'].map((id) => ({ id, refs: open() }));
  await Promise.all(senders.map(({ id, refs }) => refs.add(id, commit)));
  assert.deepEqual([pushes(), names()], [1, ['a-in', 'b-in', 'c-in']]);

  for (const { id, refs } of senders) {
    // The work of b could not be fetched, so its refs must stay.
    if (id !== 'b') refs.end(id);
    await refs.close();
  }
  assert.deepEqual([pushes(), names()], [2, ['b-in']]);
});

test('the refs of ended jobs do not pile up beside one that runs long', async () => {
  const { top, open, names } = await withHub();
  const commit = gitIn(top, 'rev-parse', 'HEAD');
  const senders = Array.from({ length: 26 }, (_, index) => ({ id: `job${index}`, refs: open() }));
  await Promise.all(senders.map(({ id, refs }) => refs.add(id, commit)));
  for (const { id, refs } of senders.slice(1)) {
    refs.end(id);
    await refs.close();
  }
  assert.deepEqual(names(), ['job0-in', 'job21-in', 'job22-in', 'job23-in', 'job24-in', 'job25-in']);
});

test('a commit that the remote refuses fails no job that starts from another', async () => {
  const { top, open, names } = await withHub();
  const good = gitIn(top, 'rev-parse', 'HEAD');
  const bad = gitIn(top, 'commit-tree', 'HEAD^{tree}', '-p', good, '-m', 'Refused');
  const outcomes = await Promise.allSettled([open().add('bad', bad), open().add('good', good)]);
  assert.deepEqual(
    outcomes.map(({ status }) => status),
    ['rejected', 'fulfilled'],
  );
  assert.deepEqual(names(), ['good-in']);
});
