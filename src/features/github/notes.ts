import type { GitHubSync } from './sync.ts';

/** What a sync did on GitHub's side, or could not do, in words. */
export function syncNotes({ told, failed, not_before: limit }: GitHubSync, dryRun = false): string[] {
  const lines = told.map(({ number, commented, closed, question }) => {
    if (question) return `The answer to #${number} is posted once you approve it: \`taskbus inbox\` shows it.`;
    const did = [commented && (dryRun ? 'comment on' : 'commented on'), closed && (dryRun ? 'close' : 'closed')];
    const said = did.filter(Boolean).join(' and ');
    return said ? `taskbus ${dryRun ? 'would ' : ''}${said} #${number}.` : `The answer to #${number} is not posted.`;
  });
  for (const { number, error } of failed)
    lines.push(
      `#${number} could not be commented on or closed: ${error}. The next sync tries again. Check that the token may write issues.`,
    );
  return limit ? [...lines, `GitHub's rate limit holds until ${limit}. The next sync after that goes on.`] : lines;
}
