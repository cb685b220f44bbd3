import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../src/platform/package-files.ts';
import { rig, task } from './support/rig.ts';

const read = (file) => readFileSync(packageFile(file), 'utf8');
const prose = (file) => read(file).replace(/^```.*?^```/gms, '');
const pages = readdirSync(packageFile('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const missingFrom = (file, names) => names.filter((name) => !new RegExp(`\`${name}[\`. ]`).test(read(file)));
const keysOf = (format) => Object.keys(JSON.parse(read(`schemas/${format}.schema.json`)).properties);

function anchorsOf(file) {
  const headings = prose(file).match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads somewhere, and the README leads to every page', () => {
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return existsSync(packageFile(file)) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    pages.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
});

test('every command, config key, result key and event is in the manual', () => {
  const help = execFileSync(process.execPath, [packageFile('dist', 'taskbus.cjs'), '--help'], { encoding: 'utf8' });
  const commands = help.split('\nExamples:')[0].match(/(?<=^ {2})[a-z]+/gm);
  assert.ok(commands.includes('run'));
  assert.deepEqual(missingFrom('docs/commands.md', commands), []);
  assert.deepEqual(missingFrom('docs/config.md', keysOf('config')), []);
  assert.deepEqual(missingFrom('docs/protocol.md', keysOf('result')), []);
  assert.deepEqual(missingFrom('docs/library.md', read('src/core/report/run-event.ts').match(/(?<=type: ')\w+/g)), []);
});

test('--help has each command in a group and on one line, the everyday ones first', async (t) => {
  const { stdout } = await (await rig(t)).exits(0, 'help');
  assert.match(stdout, /\n\nEvery day:\n {2}init .*\n {2}run /);
  assert.doesNotMatch(stdout, /^Commands:|^ {3}|^.{81}/m);
});

test("the protocol page's agent does a task", async (t) => {
  const [agent] = /(?<=```js\n).*?(?=```)/s.exec(read('docs/protocol.md'));
  const config = { runner: 'mine', runners: { mine: { command: ['node', 'tools/agent.mjs'] } } };
  const project = await rig(t, { git: true, tasks: [task('notes')], config, files: { 'tools/agent.mjs': agent } });
  await project.exits(0, 'run');
  assert.match(project.git('show', 'HEAD:NOTES.md'), /^The brief had \d{4} characters/);
});
