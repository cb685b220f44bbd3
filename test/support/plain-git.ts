import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';

// The code under test starts git too, and must not see the settings of whoever runs the tests.
Object.assign(process.env, { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' });

/** Runs git as a person would. A failure is for the test to judge, since a merge may be meant to fail. */
export function gitIn(cwd) {
  const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
  return (...args) => spawnSync('git', [...identity, ...args], { cwd, encoding: 'utf8' });
}
