import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname } from 'node:path';
import { parse, stringify } from 'yaml';
import { flowsOf, rigOn, TODAY } from '../built.ts';

/** It names the puppet's port, which is new in each test, so no snapshot holds it. */
const LOCAL_CONFIG = '.state/config.local.yaml';

/** Makes the project in which a state starts. Its committed config names nothing of this machine. */
export async function newProject(build, t, { config, files, git = true, ...options }) {
  const settings = { runner: 'puppet', sandbox: 'off', retry: { backoff_seconds: 0 }, ...config };
  const project = await rigOn(build, t, {
    ...options,
    git,
    files: { '.state/config.yaml': stringify(settings), '.state/.gitignore': 'run/\nconfig.local.yaml\n', ...files },
  });
  project.write({ [LOCAL_CONFIG]: { runners: { puppet: { command: project.puppet } } } });
  return project;
}

/**
 * A project as one YAML text. `git` is its repository as `git fast-export` gives it, and `files` is each file that
 * differs from HEAD, the ignored ones too. The worktrees are left out, as users may delete them between runs.
 */
export function snapshotOf(project, build, release, reported) {
  const inGit = existsSync(project.path('.git'));
  const unchanged = inGit ? new Set(project.git('ls-files', '-z').split('\0')) : new Set();
  const changed = inGit ? project.git('diff', '-z', '--name-only', '--no-renames', 'HEAD').split('\0') : [];
  const found = readdirSync(project.root, { recursive: true }).filter((path) => !unchanged.has(path));
  const standIns = standInsOf(project, release);
  const files = {};
  for (const path of [...found, ...changed].filter((one) => one && !isLeftOut(project, one)).sort()) {
    const stats = statSync(project.path(path), { throwIfNoEntry: false });
    if (!stats) files[path] = null;
    else if (stats.isFile()) files[path] = portable(project.read(path), standIns);
    else if (path.endsWith('.lock')) files[`${path}/`] = '';
  }
  const git = inGit ? { refs: refsOf(project), stream: `${project.git('fast-export', '--all')}\n` } : undefined;
  const text = stringify({ reported, files, git }, { lineWidth: 0, blockQuote: 'literal' });
  for (const local of [dirname(project.root), build, TODAY, process.execPath])
    assert.ok(!text.includes(local), `The snapshot holds ${local}, which is a path of this machine.`);
  return `# Release ${release} wrote this state, and record.ts recorded it. Never edit it.\n${text}`;
}

/** Git's own trace describes the machine. The briefs of ended attempts would double the size of a snapshot. */
function isLeftOut(project, path) {
  if (path === LOCAL_CONFIG || /^\.git(\/|$)|^\.state\/run\/git\/trace$/.test(path)) return true;
  return basename(path) === 'brief.md' && existsSync(project.path(`${dirname(path)}/ending.json`));
}

/** A process's start names its boot. With no real boot named, a test can never take a live process for a recorded one. */
function portable(text, standIns) {
  return standIns
    .reduce((done, [name, value]) => done.replaceAll(value, name), text)
    .replace(/(?<="started":")\w+(?=:)/g, '00000000');
}

/** Lays a snapshot out as a project that `build` works on. `reported` is what the release said of it. */
export async function restore(build, t, release, file, agent) {
  const { reported, files, git } = parse(readFileSync(file, 'utf8'));
  const project = await newProject(build, t, { git: false, agent });
  for (const path of ['project_overview.json', '.state/config.yaml', '.state/.gitignore']) rmSync(project.path(path));
  if (git) {
    project.git('init', '-q', '-b', 'work', '--template=');
    project.git('config', 'user.name', 'Tester');
    project.git('config', 'user.email', 'tester@example.com');
    execFileSync('git', ['fast-import', '--quiet'], { cwd: project.root, env: project.env, input: git.stream });
    project.git('reset', '-q', '--hard');
    assert.deepEqual(refsOf(project), git.refs, 'The state names commits by their hashes, so those must come back.');
  }
  const standIns = standInsOf(project, release);
  for (const [path, text] of Object.entries(files)) {
    if (text === null) rmSync(project.path(path));
    else if (path.endsWith('/')) mkdirSync(project.path(path), { recursive: true });
    else project.write({ [path]: standIns.reduce((done, [name, value]) => done.replaceAll(name, () => value), text) });
  }
  return { project, reported };
}

/** What a snapshot writes in place of each text that belongs to a machine, or that the record holds already. */
function standInsOf(project, release) {
  const pids = existsSync('/proc/self/ns/pid') ? ` ${readlinkSync('/proc/self/ns/pid')}` : '';
  return [
    ...Object.entries(flowsOf(release)).map(([path, text]) => [`<<${path} as shipped>>`, text]),
    ['<<scratch>>', dirname(project.root)],
    ['"place":"<<this machine>>"', `"place":"${hostname()}${pids}"`],
  ];
}

function refsOf(project) {
  return project.git('for-each-ref', '--format=%(objectname) %(refname)').split('\n');
}
