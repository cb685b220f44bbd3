import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const REAL_GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

/** The task of each commit that has one, the oldest first. */
export function landedTasks(project, ref = 'HEAD') {
  const trailers = project.git('log', '--reverse', '--format=%(trailers:key=Taskbus-Task,valueonly)', ref);
  return trailers.split('\n').filter(Boolean);
}

export function filesOf(project, commit = 'HEAD') {
  return project.git('diff-tree', '-r', '--name-only', `${commit}^`, commit).split('\n');
}

/** The lines that commands have added to `$OUTSIDE/<name>`. */
export function traces({ outside }, name) {
  return existsSync(join(outside, name)) ? readFileSync(join(outside, name), 'utf8').trimEnd().split('\n') : [];
}

/** Commits once, leaves staged, unstaged, untracked and ignored work, and returns a check that it is still the same. */
export function leaveUncommittedWork(project) {
  project.write({ 'mine.txt': 'committed\n', 'edited.txt': 'committed\n', '.gitignore': '.env\n' });
  project.git('add', 'mine.txt', 'edited.txt', '.gitignore');
  project.git('commit', '-qm', 'By hand', '--no-verify');
  project.write({ 'mine.txt': 'staged\r\n', 'staged.txt': 'new\n' });
  project.git('add', 'mine.txt', 'staged.txt');
  const files = { 'mine.txt': 'unstaged', 'edited.txt': 'édité\n', 'untracked.txt': '\0\x01', '.env': 'A=1\n' };
  project.write(files);
  const paths = [...Object.keys(files), 'staged.txt'];
  const state = () => [paths.map((path) => project.read(path)), project.git('ls-files', '--stage', '--', ...paths)];
  const before = state();
  return () => assert.deepEqual(state(), before);
}

/**
 * Puts a `git` on the bin's path, and returns a way to set a trap in it: `script` runs in place of the next command
 * whose arguments hold `words`. In the script, `git` is the real one.
 */
export function trapGit(project) {
  const folder = mkdtempSync(join(project.outside, 'trap-'));
  const lines = [
    '#!/bin/sh',
    `git() { '${REAL_GIT}' "$@"; }`,
    `if [ -f '${folder}/words' ] && read -r words < '${folder}/words'; then case " $* " in *" $words "*)`,
    `  if mv '${folder}/words' '${folder}/used' 2>/dev/null; then . '${folder}/script'; exit; fi`,
    'esac; fi',
    `exec '${REAL_GIT}' "$@"`,
  ];
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin/git'), lines.join('\n'), { mode: 0o755 });
  project.env.PATH = `${folder}/bin:${project.env.PATH}`;
  return (words, script) => {
    writeFileSync(join(folder, 'script'), script);
    writeFileSync(join(folder, 'words'), `${words}\n`);
  };
}
