import assert from 'node:assert/strict';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readChanges } from '../../src/git/changes.ts';
import { findRepository } from '../../src/git/repository.ts';
import { gitIn, newRepository, writeFiles } from '../support/git-project.ts';

test('each line stays with its file, past links, modes, binaries and text that looks like a diff', async () => {
  const top = newRepository({
    'a link': 'was\n',
    'b mode': 'm\n',
    'c.bin': '\0a',
    'd\nname': 'keep\n-- old\r\n',
    gone: 'g',
  });
  const lookalike = ['++ b/x', 'diff --git a/x b/x', '@@ -1 +1 @@', 'a\rdiff --git a b'];
  writeFiles(top, {
    'a link': null,
    'c.bin': '\0b',
    'd\nname': `keep\n${lookalike.join('\n')}`,
    empty: '',
    gone: null,
  });
  symlinkSync('target', join(top, 'a link'));
  chmodSync(join(top, 'b mode'), 0o755);
  gitIn(top, 'add', '-A');

  const changes = await readChanges(await findRepository(top), 'HEAD', gitIn(top, 'write-tree'));
  assert.deepEqual(
    changes.map(({ path, kind, addedLines, removedLines, content }) => [path, kind, addedLines, removedLines, content]),
    [
      ['a link', 'modified', ['target'], ['was'], 'target'],
      ['b mode', 'modified', [], [], 'm\n'],
      ['c.bin', 'modified', [], [], undefined],
      ['d\nname', 'modified', lookalike, ['-- old'], `keep\n${lookalike.join('\n')}`],
      ['empty', 'added', [], [], undefined],
      ['gone', 'deleted', [], ['g'], undefined],
    ],
  );
});
