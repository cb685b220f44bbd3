import { valueOrThrow } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { loadCatalog } from '../../catalog/load-catalog.ts';
import { type GitHubSync, type GitHubSyncOptions, syncGitHub, syncNotes } from '../../features/github/sync.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Call } from '../command.ts';

export async function githubSync(
  call: Call,
  flags: Pick<GitHubSyncOptions, 'repo' | 'label' | 'dryRun'>,
): Promise<void> {
  const layout = call.project();
  const events: Parameters<GitHubSyncOptions['emit']>[0][] = [];
  try {
    const catalog = valueOrThrow(loadCatalog(layout));
    const sync = await syncGitHub(layout, catalog, { ...flags, emit: (event) => events.push(event) });
    await call.show(sync, (shown) => syncText(shown, flags.dryRun));
    process.exitCode = sync.failed.length > 0 ? 1 : sync.not_before ? 3 : 0;
  } finally {
    if (events.length > 0) journalCommand(layout, events);
  }
}

function syncText(sync: GitHubSync, dryRun = false): string[] {
  const { repo, label, open, added } = sync;
  const found = `${repo} has ${plural(open, 'open issue')} with the label "${label}", ${added.length || 'none'} of them new.`;
  const next = dryRun
    ? 'This was a dry run: nothing was added.'
    : '`taskbus run` has them planned or answered. Each plan then waits for `taskbus approve`.';
  return [
    ...(sync.not_before && open === 0 ? [] : [found]),
    ...added.map(({ taskId, title }) => `  ${taskId}  ${title}`),
    ...syncNotes(sync, dryRun),
    ...(added.length > 0 ? [next] : []),
  ];
}
