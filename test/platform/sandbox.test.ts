import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { execa } from 'execa';
import { sandboxed, sandboxUnavailable } from '../../src/platform/sandbox.ts';

const skip = await sandboxUnavailable();

describe('the sandbox', { concurrency: true }, () => {
  // Not under /tmp, all of which may be written.
  const root = skip ? '' : mkdtempSync('/var/tmp/taskbus-test-');
  // It outlives its test, because the sandboxes that start meanwhile hide its socket too.
  const sshAgent = createServer();
  after(() => {
    sshAgent.close();
    if (root) rmSync(root, { recursive: true, force: true });
  });

  function folder(name) {
    const path = join(root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  async function start(t, command, workspace, { cwd = workspace, write = [] } = {}) {
    const { file, args, env, cleanUp } = await sandboxed(command, { workspace, write, domains: [] });
    t.after(cleanUp);
    return { child: execa(file, args, { cwd, env, detached: true, reject: false, all: true, stdin: 'ignore' }) };
  }

  test('confines writes, and keeps the folder and the exit code', { skip }, async (t) => {
    const [workspace, extra, outside] = ['café one', 'extra', 'outside'].map(folder);
    const cwd = folder('café one/sub');
    const command = `echo "it's" > in; touch ${extra}/a ${outside}/b; made=$(mktemp) && rm "$made" && exit 7`;
    const { child } = await start(t, command, workspace, { cwd, write: ['../extra', '~/no-such-folder'] });
    assert.equal((await child).exitCode, 7, (await child).all);
    assert.equal(readFileSync(join(cwd, 'in'), 'utf8'), "it's\n");
    assert.deepEqual([readdirSync(extra), readdirSync(outside)], [['a'], []]);
  });

  test('runs npm test in a linked worktree, with read-only git and listening sockets', { skip }, async (t) => {
    const git = execa({ cwd: folder('main'), env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
    await git`git init -q`;
    await git`git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first`;
    await git`git worktree add -q ../linked`;
    const workspace = join(root, 'linked');
    writeFileSync(join(workspace, 'package.json'), '{ "scripts": { "test": "node listen.js" } }');
    writeFileSync(
      join(workspace, 'listen.js'),
      `const socket = require('net').createServer().listen(require('os').tmpdir() + '/' + crypto.randomUUID());
       const server = require('http').createServer((_, reply) => reply.end('served')).listen(0, '127.0.0.1', async () => {
         console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
         socket.close(() => process.exit());
       });`,
    );
    const command = 'npm test --silent && git log --format=%s && git status --short && ! (echo > .git) 2>/dev/null';
    const { all, exitCode } = await (await start(t, command, workspace)).child;
    assert.deepEqual([all, exitCode], ['served\nfirst\n?? listen.js\n?? package.json', 0]);
  });

  test('keeps a command from a server outside it', { skip: skip ?? process.platform !== 'linux' }, async (t) => {
    const server = createServer((_, reply) => reply.end()).listen(0, '127.0.0.1');
    t.after(() => server.close());
    await once(server, 'listening');
    const script = `fetch("http://127.0.0.1:${server.address().port}").catch((error) => console.log(error.cause.code))`;
    assert.equal((await (await start(t, `node -e '${script}'`, folder('net'))).child).stdout, 'ECONNREFUSED');
  });

  test("hides the SSH agent's socket", { skip }, async (t) => {
    const socket = join(folder('ssh'), 'agent');
    await once(sshAgent.listen(socket), 'listening');
    process.env.SSH_AUTH_SOCK = socket;
    const script = `net.connect("${socket}", () => process.exit(0)).on("error", () => process.exit(9))`;
    assert.equal((await (await start(t, `node -e '${script}'`, folder('no-ssh'))).child).exitCode, 9);
  });

  for (const signal of ['SIGTERM', 'SIGKILL']) {
    test(`${signal} is no success, and leaves no process and no placeholder`, { skip }, async (t) => {
      const workspace = folder(signal);
      const { child } = await start(t, 'sleep 600 & echo started; wait; touch survived', workspace);
      await once(child.stdout, 'data');
      process.kill(-child.pid, signal);
      // This settles only once every process that holds the pipes has gone.
      assert.equal((await child).signal, signal);
      assert.deepEqual(readdirSync(workspace), []);
    });
  }

  test('says in one line what to install', { skip: process.platform !== 'linux' || skip }, async () => {
    const module = new URL('../../src/platform/sandbox.ts', import.meta.url);
    const script = `import('${module}').then(async (m) => console.log(await m.sandboxUnavailable()))`;
    const { stdout } = await execa(process.execPath, ['--import', 'tsx', '-e', script], {
      env: { PATH: folder('bin') },
    });
    assert.match(
      stdout,
      /^The sandbox cannot start \(.*bwrap.*\)\. Install the packages bubblewrap, socat and ripgrep\.$/,
    );
  });

  test('refuses a workspace whose path reads as a pattern', { skip }, async () => {
    await assert.rejects(sandboxed('true', { workspace: folder('[a]'), write: [], domains: [] }), /Rename the folder/);
  });

  test('cleans up after itself', { skip }, async () => {
    const { args, cleanUp } = await sandboxed('true', { workspace: root, write: [], domains: [] });
    const settings = args.find((arg) => arg.endsWith('settings.json'));
    assert.ok(existsSync(settings));
    await cleanUp();
    assert.ok(!existsSync(join(settings, '..')));
  });
});
