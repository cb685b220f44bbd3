import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { formatProblem } from '../../base/problem.ts';
import { graphProblems } from '../../core/plan/graph-problems.ts';
import { mergedBytes } from '../../formats/merge/merge-documents.ts';
import type { Conflict } from '../../formats/merge/merge-fields.ts';
import { mergeOverviews } from '../../formats/merge/merge-overviews.ts';
import { newOverview, parseOverview } from '../../formats/overview/document.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { sameValue } from '../../formats/values.ts';
import type { Overview } from '../../generated/formats.ts';
import { fileFailure, readIfPresent, writeDurably } from '../../platform/files.ts';

const MOST_SHOWN = 60;

const GIT_ADD = `\`git add ${OVERVIEW_FILE}\``;

/** Merges three versions of the overview into `ours`. The driver must exit with 1 unless the result is clean. */
export function mergeOverviewFiles(base: string, ours: string, theirs: string): { clean: boolean; messages: string[] } {
  const [baseBytes, ourBytes, theirBytes] = [read(base), read(ours), read(theirs)];
  const parse = (bytes: Buffer, side: string) =>
    parseOverview(bytes, { skipGraph: true, file: `${OVERVIEW_FILE} (${side})` });
  // The base is empty when both branches added the file.
  const old = parse(baseBytes.length > 0 ? baseBytes : newOverview({ tasks: [] }).bytes, 'base');
  const [our, their] = [parse(ourBytes, 'ours'), parse(theirBytes, 'theirs')];
  const byLine = mergeLines(base, ours, theirs);

  if (!old.ok || !our.ok || !their.ok) {
    if (byLine) writeDurably(ours, byLine.bytes);
    const causes = [old, our, their].flatMap((side) => (side.ok ? [] : side.problems.slice(0, 1)));
    const outcome = byLine
      ? 'was merged line by line instead. Run `taskbus check` on it.'
      : 'could not be merged line by line either, and holds our version alone.';
    return {
      clean: byLine?.clean ?? false,
      messages: [
        ...causes.map((cause) => formatProblem({ ...cause, remedy: undefined })),
        `${OVERVIEW_FILE} ${outcome}`,
      ],
    };
  }

  const merged = mergeOverviews(old.value.overview, our.value.overview, their.value.overview);
  const clean = merged.conflicts.length === 0;
  // Prefer git's line merge when it gives the same plan, because it keeps both sides' formatting.
  const useLineMerge = clean && byLine?.clean && holdsPlan(byLine.bytes, merged.ours);
  const documents = { base: old.value, ours: our.value, theirs: their.value };
  writeDurably(ours, useLineMerge ? byLine.bytes : mergedBytes(documents, merged));
  const messages = clean
    ? newGraphProblems(merged.ours, [our.value.overview, their.value.overview])
    : merged.conflicts.map(describeConflict);
  return { clean, messages: messages.map((message) => `${OVERVIEW_FILE}  ${message}`) };
}

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileFailure(path, 'read', error);
  }
}

/** Returns undefined if git refuses the files. It treats UTF-16 as binary, for example. */
function mergeLines(base: string, ours: string, theirs: string): { clean: boolean; bytes: Buffer } | undefined {
  const labels = ['-L', 'ours', '-L', 'base', '-L', 'theirs'];
  const { exitCode, stdout } = execaSync('git', ['merge-file', '--stdout', ...labels, '--', ours, base, theirs], {
    reject: false,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
  });
  // Up to 127, the exit code counts conflicts.
  return exitCode === undefined || exitCode > 127 ? undefined : { clean: exitCode === 0, bytes: Buffer.from(stdout) };
}

function holdsPlan(bytes: Buffer, plan: Overview): boolean {
  const unordered = ({ tasks, ...rest }: Overview) => [rest, Object.fromEntries(tasks.map((one) => [one.taskId, one]))];
  const parsed = parseOverview(bytes, { skipGraph: true });
  return parsed.ok && sameValue(unordered(parsed.value.overview), unordered(plan));
}

/** Changes that merge cleanly may still make a cycle, or point to a task that has gone. */
function newGraphProblems(merged: Overview, sides: Overview[]): string[] {
  // The driver cannot see the archive, so it assumes that a task which a side links to but lacks is archived.
  const archived = new Set(
    sides.flatMap(({ tasks }) => {
      const live = new Set(tasks.map((task) => task.taskId));
      const links = tasks.flatMap((task) => (task.dependencies ?? []).concat(task.parentTaskId ?? []));
      return links.filter((id) => !live.has(id));
    }),
  );
  return graphProblems(merged.tasks, archived).map(
    ({ message }) => `${message} Run \`taskbus check\` after the merge.`,
  );
}

function describeConflict({ taskId, field, ours, theirs }: Conflict): string {
  if (field.length === 0) {
    const [remover, keeper] = ours === undefined ? ['ours', 'theirs'] : ['theirs', 'ours'];
    return `${taskId} was removed in ${remover}, but ${keeper} has changed it or made other tasks depend on it.`;
  }
  return `${taskId ? `${taskId}: ` : ''}${field.join('.')} is ${shown(ours)} in ours and ${shown(theirs)} in theirs.`;
}

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'removed';
  return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text;
}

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
