import { tryGit } from './git.ts';

const MOST_VERSIONS = 50;

/** A file as its last commits had it, the newest first. Outside git there are none. `path` is relative to `folder`. */
export async function* versionsOf(folder: string, path: string): AsyncGenerator<Buffer> {
  const log = await tryGit(folder, ['log', `-${MOST_VERSIONS}`, '--format=%H', '--', `:(literal)${path}`]).catch(
    () => undefined,
  );
  for (const commit of log?.exitCode === 0 ? (log.stdout.toString().match(/\w+/g) ?? []) : []) {
    const { exitCode, stdout } = await tryGit(folder, ['cat-file', 'blob', `${commit}:./${path}`]);
    if (exitCode === 0) yield stdout;
  }
}
