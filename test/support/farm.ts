import { join } from 'node:path';
import { stop } from '../../src/project/run/stop.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { startRedis } from './redis.ts';
import { rig } from './rig.ts';

export const PASSWORD = 'a-redis-password/for tests';

/** A rig whose runner is the queue, with a Redis and a bare remote of its own. Its workers run the puppet. */
export async function farm(t, { config = {}, ...options }) {
  const redis = await startRedis(PASSWORD);
  const workers = { redis: redis.url, remote: 'hub', ...config.workers };
  // Stand-ins outlive a coordinator that a failed test kills, and the rig's own clean-up takes their records.
  t.after(() => stop(layoutOf(project.root)));
  const project = await rig(t, { ...options, git: true, config: { ...config, runner: 'queue', workers } });
  t.after(redis.stop);
  const hub = join(project.outside, 'hub.git');
  project.git('clone', '-q', '--bare', '--template=', '.', hub);
  project.git('remote', 'add', 'hub', hub);
  const plainEnv = project.env;
  // Only workers have a model's key.
  project.env = {
    ...plainEnv,
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_BASE_URL: undefined,
    TASKBUS_REDIS_PASSWORD: PASSWORD,
  };

  /** Starts a worker in a clone of its own, and waits until it takes jobs. */
  async function startWorker(name, { jobs = 1, env = {}, runner = options.model ? 'anthropic' : 'puppet' } = {}) {
    const clone = join(project.outside, name);
    project.git('clone', '-q', '--no-local', '--template=', hub, clone);
    const url = redis.url.replace('//', `//:${encodeURIComponent(PASSWORD)}@`);
    const coordinatorEnv = project.env;
    project.env = { ...plainEnv, ...env };
    const flags = ['--redis', url, '--jobs', String(jobs), '--runner', runner, '--name', name, '--json'];
    const worker = project.start('-C', clone, 'worker', ...flags);
    project.env = coordinatorEnv;
    await worker.events.until({ type: 'worker_started' });
    return { ...worker, name, clone };
  }

  const jobRefs = () => project.git('ls-remote', 'hub', 'refs/taskbus*');
  const landed = () =>
    project.git('log', '--format=%(trailers:key=Taskbus-Task,valueonly)').split('\n').filter(Boolean).sort();
  return { project, redis, startWorker, jobRefs, landed };
}
