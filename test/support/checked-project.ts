import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../src/store/layout.ts';
import { folderWith } from './programs.ts';

// A `node --test` that a check starts would otherwise report to this test run.
delete process.env.NODE_TEST_CONTEXT;

/** The options of a project with these checks. A command that runs `ran x` is listed by `runs()`. */
export function checkedProject(checks = {}, config = {}) {
  const root = folderWith();
  const tools = folderWith();
  const log = join(tools, 'log');
  writeFileSync(join(tools, 'ran'), `#!/bin/sh\necho "$*" >> "${log}"\n`, { mode: 0o755 });
  process.env.PATH = `${tools}:${process.env.PATH}`;
  const notices = [];
  const definitions = Object.entries(checks).map(([name, check]) => ({
    name,
    timeout: 60,
    ...(typeof check === 'string' ? { run: check } : check),
  }));
  const defaults = { sandbox: 'off', sandbox_allow: { write: [], domains: [] }, timeouts: { check_seconds: 60 } };
  return {
    root,
    notices,
    runs: () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []),
    options: {
      layout: layoutOf(root),
      config: { ...defaults, checks: definitions, ...config },
      notice: (text) => notices.push(text),
    },
  };
}

/** A site with these files, and a base if `before` is given. Dot files are no part of the code. */
export function siteWith(files, before) {
  const folder = folderWith(files);
  const code = () =>
    readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  const idNow = () => createHash('sha1').update(JSON.stringify(code())).digest('hex');
  const base = before && siteWith(before);
  return {
    folder,
    idNow,
    signal: new AbortController().signal,
    codeId: async () => idNow(),
    base: base && { commit: 'c0ffee', codeId: base.idNow(), visit: (use) => use(base) },
    checkpoint: async () => {
      const saved = code();
      const rollBack = async () => {
        for (const [name, text] of saved) writeFileSync(join(folder, name), text);
      };
      return { rollBack };
    },
  };
}

export function taskWith(delegation_details = {}, taskId = '010:feat:x') {
  return { taskId, status: 'Implemented', delegation_details };
}
