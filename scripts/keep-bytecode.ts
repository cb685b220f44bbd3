import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const AGENT = `const { TASKBUS_RESULT: path, TASKBUS_TASK_ID: taskId } = process.env;
  require('fs').appendFileSync('work.txt', taskId);
  require('fs').writeFileSync(path, JSON.stringify({ taskId, status: 'Done' }))`;
const KEEPER = `const fs = require('fs');
  process.argv.splice(1, 1);
  const { scripts } = require(process.argv[1]);
  process.on('exit', () => scripts.forEach((script, path) => fs.writeFileSync(path, script.createCachedData())));`;
const EVERYDAY = [
  'taskbus set 010 Blocked',
  'taskbus set 010 Pending',
  'taskbus next',
  'taskbus status',
  'taskbus status --json',
];
const RUNS = [
  'taskbus add Second',
  'taskbus set 020 Blocked',
  'taskbus run --in-place --only 010',
  'taskbus set 020 Pending',
  'git init -q',
  'git config user.name Build',
  'git config user.email build@example.com',
  'git add -A',
  'git commit -qm Start',
  'git branch start',
  'taskbus run',
  'taskbus revise 020 Again',
  'taskbus verify --since start',
  'taskbus show 020',
  'taskbus inbox',
  'taskbus check',
  'taskbus add Third',
  'taskbus claim',
];

/** V8 compiles a function when it is first called, so the commands are run before their bytecode is kept. */
export function keepBytecode(dist: string): void {
  const folder = join(dist, 'cli');
  const kept = (): string[] => readdirSync(folder).filter((name) => name.endsWith('.v8'));
  try {
    rehearse(dist, EVERYDAY);
    joinChunks(
      folder,
      kept().filter((name) => !name.startsWith('validate-')),
    );
    rehearse(dist, EVERYDAY);
    const everyday = kept().map((name) => ({ name, bytes: readFileSync(join(folder, name)) }));
    // The package takes only the everyday commands' bytecode: the rest is 2 MB, and saves a run a tenth of a second.
    writeFileSync(join(folder, '.npmignore'), ['*.v8', ...everyday.map(({ name }) => `!${name}`)].join('\n'));
    rehearse(dist, RUNS);
    // Bytecode is loaded whole, so what only a run calls is left out of these.
    for (const { name, bytes } of everyday) writeFileSync(join(folder, name), bytes);
  } catch (error) {
    console.warn(`taskbus works, but will start more slowly: its bytecode could not be kept. ${error}`);
  }
}

/** Moves the chunks that have left this bytecode into main.js. */
function joinChunks(folder: string, bytecode: string[]): void {
  const files = bytecode.map((name) => join(folder, name.replace(/(?<=\.js)\..*/, '')));
  const entries = files.map((file) => readFileSync(file, 'utf8').slice('({'.length, -'})'.length));
  for (const file of [...files, ...bytecode.map((name) => join(folder, name))]) rmSync(file);
  writeFileSync(join(folder, 'main.js'), `({${entries.join(',\n')}})`);
}

function rehearse(dist: string, lines: string[]): void {
  const home = mkdtempSync(join(tmpdir(), 'taskbus-build-'));
  const cwd = join(home, 'project');
  const runners = { own: { command: [process.execPath, '-e', AGENT] } };
  const config = { runner: 'own', runners, sandbox: 'off', checks: { test: 'exit 0' } };
  const tasks = [{ taskId: '010:chore:first', description: 'First', status: 'Pending' }];
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home }, stdio: 'pipe' } as const;
  try {
    mkdirSync(join(cwd, '.state'), { recursive: true });
    writeFileSync(join(cwd, '.state/config.yaml'), JSON.stringify(config));
    writeFileSync(join(cwd, 'project_overview.json'), `${JSON.stringify({ tasks }, null, 2)}\n`);
    writeFileSync(join(home, 'keeper.cjs'), KEEPER);
    for (const [program, ...args] of lines.map((line) => line.split(' '))) {
      if (program === 'git') execFileSync(program, args, options);
      else execFileSync(process.execPath, [join(home, 'keeper.cjs'), join(dist, 'taskbus.cjs'), ...args], options);
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
