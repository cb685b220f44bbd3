import { headline, plural, someOf } from '../../base/text.ts';
import type { ChangedTests, CommandEvidence, Evidence, Task } from '../../generated/formats.ts';
import { isDone } from '../plan/statuses.ts';

/** Evidence is committed with the plan, so its lists of tests are bounded. */
export const MOST_NAMED_TESTS = 100;

export const SET_BY_HAND = 'Its status was set by hand, with no check.';
const NO_RECORD = 'There is no record that a check ran on it.';
const NO_CHECK = 'No check or verify command ran on it.';
const IN_PLACE =
  'It was checked in your folder, which may hold files that a fresh clone lacks, and not by the old tests.';

/** What stands beside a finished task's status. A proven task with no old failures has neither. */
export interface Proof {
  /** Why the checks do not vouch for it. */
  unproven?: string;
  /** The tests that failed before its change and still do. */
  excused?: string[];
}

/** What a landing found. `unproven` comes from a check that was red or could not be relied on. */
export interface Findings {
  evidence?: Evidence;
  unproven?: string;
}

/** The one judgement of whether a Done is proven. `subtasks` stand in for the checks of a task with no change of its own. */
export function judgeProof({ evidence, unproven }: Findings, subtasks: readonly Task[] = []): Proof {
  const commands = evidence?.commands ?? [];
  const finished = subtasks.filter(isDone);
  const doubted = finished.filter((task) => proofOf(task).unproven).map(({ taskId }) => taskId);
  const reason =
    unproven ??
    (doubted.length > 0 ? `It rests on unproven work: ${someOf(doubted)}.` : undefined) ??
    (commands.length === 0 && finished.length === 0 ? NO_CHECK : undefined) ??
    (commands.length > 0 && evidence?.tree === undefined ? IN_PLACE : undefined);
  return withExcused(reason, evidence);
}

/** The judgement that a task has on record. An unfinished task has none. */
export function proofOf({ status, progress }: Pick<Task, 'status' | 'progress'>): Proof {
  if (!isDone({ status })) return {};
  // The engine has yet to apply this status, or never saw the task in another.
  if (!progress || !isDone(progress) || progress.unproven === SET_BY_HAND) return { unproven: SET_BY_HAND };
  return withExcused(progress.unproven ?? (progress.evidence ? undefined : NO_RECORD), progress.evidence);
}

/** The words that go beside the status, wherever it is shown. */
export function proofText({ unproven, excused }: Proof): string | undefined {
  const parts = [unproven && `unproven: ${unproven}`, excused && `excused for old failures: ${someOf(excused)}`];
  return parts.filter(Boolean).join('; ').replace('.; excused', '; excused') || undefined;
}

export function proofSentence(task: Task): string | undefined {
  const words = proofText(proofOf(task));
  return words && `It is ${words.replace(/\.?$/, '.')}`;
}

/** One sentence for each command, and for the tests that changed. */
export function evidenceLines({ commands, changed_tests: changed }: Evidence): string[] {
  return [...commands.map(commandLine), ...(changed ? changedTestLines(changed) : [])];
}

export function acceptanceText(by: ChangedTests['accepted_by']): string {
  return {
    old_tests: 'The old versions still pass.',
    'test-critic': 'test-critic approved.',
    person: 'A person approved.',
    may_remove_tests: 'The task has may_remove_tests.',
  }[by];
}

function withExcused(unproven: string | undefined, evidence: Evidence | undefined): Proof {
  const excused = evidence?.commands.flatMap((command) => command.excused ?? []) ?? [];
  return { ...(unproven && { unproven }), ...(excused.length > 0 && { excused }) };
}

function commandLine({ check, run, outcome, tests, excused = [] }: CommandEvidence): string {
  const count = tests === undefined ? '' : ` (${plural(tests, 'test')})`;
  if (check === undefined) return `Its verify command passed${count}: ${headline(run)}`;
  const ending = {
    pass: 'passed',
    flaky: 'passed on its second run',
    excused: `fails only where it did before, in ${someOf(excused, 10)}`,
    red: 'is red, as it was before',
    rewrites: 'passed, but changes tracked files',
  }[outcome];
  return `The check "${check}" ${ending}${count}: ${headline(run)}`;
}

function changedTestLines({ files, tests = [], accepted_by: by, why }: ChangedTests): string[] {
  const changed =
    files.length > 0 ? `Changed tests or their configuration: ${someOf(files, 10)}.` : 'The tests changed.';
  return [
    [changed, acceptanceText(by), why].filter(Boolean).join(' '),
    ...(tests.length > 0 ? [`Old tests that no longer pass or run: ${someOf(tests, 10)}.`] : []),
  ];
}
