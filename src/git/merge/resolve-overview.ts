import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { parseOverview } from '../../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { readIfPresent, writeDurably } from '../../platform/files.ts';
import { mergeOverviewFiles } from './merge-driver.ts';

const GIT_ADD = `\`git add ${OVERVIEW_FILE}\``;

/** Asks git instead of looking for markers, because git treats UTF-16 as binary and writes none. */
export function isConflicted(root: string): boolean {
  return Boolean(
    execaSync('git', ['ls-files', '--unmerged', '--', OVERVIEW_FILE], { cwd: root, reject: false }).stdout,
  );
}

/**
 * Runs the merge driver on the versions in git's index. Returns undefined if the overview has no conflict. The caller
 * holds the lock and has made a backup. The user stages the result.
 */
export function resolveConflictedOverview(root: string): { resolved: boolean; messages: string[] } | undefined {
  const [base, ours, theirs] = [1, 2, 3].map((stage) => staged(root, stage));
  if (!base && !ours && !theirs) return undefined;
  if (!ours || !theirs) {
    const message = `One branch deleted ${OVERVIEW_FILE} and the other changed it. To keep it, run ${GIT_ADD}.`;
    return { resolved: false, messages: [message] };
  }

  const path = join(root, OVERVIEW_FILE);
  const current = readIfPresent(path);
  const untouched = current?.includes(0) && current.equals(ours);
  // Keep a manual resolution even if it is invalid: only a file that still has markers is replaced.
  const hasMarkers = current?.includes('<<<<<<<') && !parseOverview(current, { skipGraph: true }).ok;
  if (current && !untouched && !hasMarkers) {
    return { resolved: true, messages: [`${OVERVIEW_FILE} has no conflict left. Run ${GIT_ADD} to tell git.`] };
  }

  const folder = mkdtempSync(join(tmpdir(), 'taskbus-merge-'));
  try {
    const saved = (name: string, bytes: Buffer = Buffer.alloc(0)): string => {
      writeFileSync(join(folder, name), bytes);
      return join(folder, name);
    };
    const result = saved('ours', ours);
    const { clean, messages } = mergeOverviewFiles(saved('base', base), result, saved('theirs', theirs));
    writeDurably(path, readFileSync(result));
    const next = clean
      ? `Merged ${OVERVIEW_FILE} from git's three versions. Run ${GIT_ADD} to go on.`
      : `Keep one side of each conflict in ${OVERVIEW_FILE}, then run ${GIT_ADD}.`;
    return { resolved: clean, messages: [...messages, next] };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `--filters` gives the line ends that a checkout would. */
function staged(root: string, stage: number): Buffer | undefined {
  const { failed, stdout } = execaSync('git', ['cat-file', '--filters', `:${stage}:./${OVERVIEW_FILE}`], {
    cwd: root,
    reject: false,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  return failed ? undefined : Buffer.from(stdout);
}
