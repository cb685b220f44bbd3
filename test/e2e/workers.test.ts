import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { identify } from '../../src/platform/processes.ts';
import { farm, PASSWORD } from '../support/farm.ts';
import { LONG } from '../support/long.ts';
import { redisServer } from '../support/redis.ts';
import { HOLD, task } from '../support/rig.ts';

const { skip } = redisServer;
const KEY = 'the-workers-own-key';

describe('workers', { concurrency: true }, () => {
  test('make attempts and run the checks, and send back files but no keys', { skip }, async (t) => {
    const agent = ({ number, cwd, env }) => {
      assert.equal(readFileSync(join(cwd, '.state/specs/uncommitted.md'), 'utf8'), 'spec');
      assert.equal(statSync(join(cwd, '.env'), { throwIfNoEntry: false }), undefined);
      assert.equal(env.TASKBUS_REDIS_PASSWORD, undefined);
      if (number === 1) return { files: { 'leak.txt': KEY, 'package.json': '{}' }, print: `My key: ${KEY}` };
      if (number === 2) return { files: { 'code.txt': 'broken' }, shell: `echo ${KEY} '${PASSWORD}' >&2` };
      return {
        files: { 'code.txt': 'untidy', 'old/gone.txt': null, '.state/reports/ignored.md': 'report' },
        shell: 'chmod +x code.txt && ln -s code.txt link',
        print: JSON.stringify({ taskId: 'a', status: 'Done', summary: `Used ${KEY}, café`, usage: { cost_usd: 0.25 } }),
        result: null,
      };
    };
    const trace = 'echo "$PWD" >> "$OUTSIDE/ran"';
    const { project, startWorker, jobRefs, landed } = await farm(t, {
      tasks: [task('a', { verify: `${trace}; test -f .state/reports/ignored.md` })],
      files: { 'old/gone.txt': 'old', '.gitignore': '.env\n.state/reports/\n', '.env': 'private' },
      agent,
      config: {
        copy: ['.env'],
        setup: trace,
        workers: { checks: true },
        checks: {
          tidy: { run: `${trace}; ! grep -qs 'broken\\|untidy' code.txt`, fix: 'perl -pi -e s/untidy/tidy/ code.txt' },
        },
      },
    });
    project.write({ '.state/specs/uncommitted.md': 'spec' });
    const longAgo = 'refs/taskbus-jobs/taskbus/forgotten-1-1000000000000-out';
    project.git('push', '-q', 'hub', `HEAD:${longAgo}`);
    const worker = await startWorker('far', { env: { ANTHROPIC_API_KEY: KEY } });
    assert.equal(jobRefs(), '', 'a worker sweeps up the refs of old jobs');
    assert.match(
      (await project.exits(2, '-C', worker.clone, 'worker', '--runner', 'puppet')).stderr,
      /needs a clone of its own/,
    );

    const { events, summary, stdout } = await project.exits(0, 'run', '--json');
    const [leak, red] = events.where({ type: 'set_back' }).map(({ reason }) => reason);
    assert.match(leak, /leak\.txt, which holds a key from the worker's environment/);
    assert.match(red, /The check "tidy" failed/);
    assert.deepEqual(landed(), ['a']);
    assert.deepEqual(
      ['code.txt', 'package.json', 'leak.txt', 'old/gone.txt', '.state/reports/ignored.md'].map((file) =>
        project.read(file),
      ),
      ['tidy', '{}', undefined, undefined, 'report'],
    );
    assert.ok(statSync(project.path('code.txt')).mode & 0o100);
    assert.equal(readlinkSync(project.path('link')), 'code.txt');
    assert.equal(JSON.parse(project.read('.state/tasks/a.json')).summary, 'Used [secret], café');
    assert.equal(summary.spend.cost_usd, 0.25);
    for (const folder of readFileSync(join(project.outside, 'ran'), 'utf8').trim().split('\n'))
      assert.match(folder, /worktrees\/far-/, "setup, the checks and verify ran in the worker's worktrees alone");

    const said = await worker.kill('SIGTERM');
    assert.equal(jobRefs(), '');
    const state = execFileSync('find', ['.state', 'project_overview.json', '-type', 'f', '-exec', 'cat', '{}', '+'], {
      cwd: project.root,
    });
    const everything = [state, stdout, said.stdout, said.stderr, project.git('log', '-p', '--all')].join('\n');
    assert.match(everything, /My key: \[secret\]/);
    for (const secret of [KEY, PASSWORD, encodeURIComponent(PASSWORD)]) assert.ok(!everything.includes(secret), secret);
  });

  test('check in a clean room, and with the old tests', { skip }, async (t) => {
    const attempts = [
      { files: { 'app.sh': '. deps/lib; fresh' }, shell: 'echo "fresh() { :; }" >> deps/lib' },
      { files: { 'app.sh': 'false', 'tests/app.sh': '' } },
    ];
    const { project, startWorker, landed } = await farm(t, {
      tasks: [task('a')],
      files: { '.gitignore': 'deps/\n', 'app.sh': '', 'tests/app.sh': 'sh app.sh' },
      agent: ({ mode, number }) => ({ ...(mode !== 'test-critic' && attempts[number - 1]), result: {} }),
      config: {
        setup: 'mkdir -p deps; touch deps/lib',
        workers: { checks: true },
        checks: { test: 'sh tests/app.sh' },
      },
    });
    await startWorker('far');
    const { events } = await project.exits(3, 'run', '--json');
    assert.match(events.where({ type: 'set_back' })[0].reason, /The check "test" failed/);
    assert.match((await project.json('show', 'a')).question.details, /fails with the old tests\/app\.sh/);
    assert.deepEqual(landed(), []);
  });

  test('hand a job back when they leave, show their output, and obey a cancel', { skip: skip || LONG }, async (t) => {
    const { project, startWorker, jobRefs } = await farm(t, { tasks: [task('a')], agent: () => HOLD });
    const leaving = await startWorker('leaving');
    const run = project.start('run', '--json');
    const begun = await project.attempts.until({ taskId: 'a' });
    await begun.act({ files: { 'part.txt': 'so far' }, print: 'Reading the code' });
    await run.events.until({ type: 'activity', taskId: 'a', text: 'Reading the code' });
    assert.match((await project.exits(0, '-C', leaving.clone, 'stop')).stdout, /^Stopped the worker \(pid \d+\)\./);
    assert.equal((await leaving.exited).code, 0);
    await run.events.until({ text: 'Its job moves on. The worker leaving gave it up: It is shutting down.' });

    const staying = await startWorker('staying');
    const resumed = await project.attempts.until((one) => one !== begun);
    assert.equal(readFileSync(join(resumed.cwd, 'part.txt'), 'utf8'), 'so far');
    const { grandchild } = await resumed.act({ grandchild: true });
    await project.exits(0, 'cancel', 'a');
    assert.equal((await staying.events.until({ type: 'job_ended' })).reason, 'It was cancelled.');
    assert.deepEqual([resumed.pid, grandchild].map(identify), [undefined, undefined]);
    await run.exited;
    assert.equal(project.git('show', 'refs/taskbus/a:part.txt'), 'so far');
    await staying.kill('SIGTERM');
    assert.equal(jobRefs(), '');
  });

  test("triage a request with their own key, and are held to the run's budget", { skip: skip || LONG }, async (t) => {
    const model = ({ turn, body }) => {
      const isTriage = !JSON.stringify(body).includes('Your task:');
      assert.match(JSON.stringify(body), /call the `finish` tool/);
      const call = isTriage
        ? { name: 'finish', input: { status: 'Done', outcome: 'code', summary: 'Small.', confidence: 'high' } }
        : { name: 'write', input: { path: `${turn}.txt`, content: 'x' } };
      return { calls: [call], usage: { input_tokens: 100_000, output_tokens: 0 } };
    };
    const price = { input: 1, output: 1 };
    const config = { prices: { 'claude-sonnet-5-6': price, 'claude-haiku-5-5': price } };
    const { project, startWorker } = await farm(t, { model, config });
    await startWorker('keyed');
    const { events, summary } = await project.exits(3, 'run', 'tidy the parser', '--budget', '0.25', '--json');
    assert.equal(events.where({ type: 'triaged' })[0].decided_by, 'model');
    assert.equal(project.server.requests.length, 3);
    assert.equal(summary.spend.cost_usd.toFixed(2), '0.30');
    assert.match(events.where({ type: 'paused' })[0].reason, /budget of \$0\.25/);
  });

  test('are refused, with the remedy, where they cannot work', { skip }, async (t) => {
    const { project, redis } = await farm(t, { tasks: [task('a')], config: { timeouts: { idle_seconds: 1 } } });
    const said = async (...args) => Object.values(await project.exits(2, ...args)).join('\n');
    assert.match(await said('run', '--in-place'), /cannot work in place/);
    assert.match(await said('run'), /No worker has come in 1 s\.\nStart one .*taskbus worker --redis redis:/);
    assert.match((await project.exits(0, 'doctor')).stdout, /^! runner .*has no worker\.\n.*\n✓ runner .*can be read/m);
    project.env.TASKBUS_REDIS_PASSWORD = 'a-wrong-password';
    assert.match((await project.exits(1, 'doctor')).stdout, /^✗ runner .*refused the login\.\n +Set TASKBUS_REDIS/m);
    assert.match(await said('worker'), /ANTHROPIC_API_KEY is not set.*another with --runner: .*puppet/s);
    assert.match(await said('worker', '--runner', 'puppet'), /refused the login\.\nSet TASKBUS_REDIS_PASSWORD/);
    assert.equal(project.task('a').status, 'Pending');

    project.write({ '.state/config.yaml': `workers: { redis: "${redis.url.replace('//', '//:hunter2-hunter2@')}" }` });
    const refusal = await said('run');
    assert.match(refusal, /config\.yaml:1:\d+ +A password does not belong in the config/);
    assert.doesNotMatch(refusal, /hunter2/);
    project.write({ '.state/config.yaml': 'runner: queue' });
    assert.match(await said('run'), /neither has a default/);
    assert.match(await said('worker'), /needs a Redis server, and there is no default/);
  });
});
