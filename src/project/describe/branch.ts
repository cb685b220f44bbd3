import { LIMITS } from '../../base/limits.ts';
import { valueOrThrow } from '../../base/problem.ts';
import { headline, oneLine, plural, someOf, toList } from '../../base/text.ts';
import { titleOf } from '../../core/plan/definition.ts';
import { ancestorsOf, buildGraph, descendantsOf } from '../../core/plan/graph.ts';
import { ownerFinder } from '../../core/plan/identity.ts';
import { withRevisions } from '../../core/plan/requests.ts';
import { isClosed, isDone } from '../../core/plan/statuses.ts';
import { changeSubject } from '../../core/plan/subject.ts';
import { acceptanceText, evidenceLines } from '../../core/report/proof.ts';
import { dollars, sumSpend, taskSpend } from '../../core/report/spend.ts';
import { decode } from '../../formats/encoding.ts';
import type { Task } from '../../generated/formats.ts';
import { CONVENTIONAL_PREFIX, uncapitalised, withoutTrailers } from '../../git/branch/commit-message.ts';
import { gitList } from '../../git/git.ts';
import { bytesAt } from '../../git/history/plan-history.ts';
import type { LoggedCommit } from '../../git/history/task-commits.ts';
import { readLog } from '../../git/history/task-commits.ts';
import type { Repository } from '../../git/repository.ts';
import type { Layout } from '../../store/layout.ts';
import { everyTask } from '../../store/plan-file.ts';
import { graphOf } from '../read/plan-graph.ts';
import type { Verification } from '../verify/verify.ts';
import { code, prose, text } from './markdown.ts';
import { graphLines } from './summary.ts';

const MOST_COMMITS = 50;
const MOST_ITEMS = 30;
const LONGEST_TITLE = 100;

export type Part = 'what' | 'why' | 'proof' | 'notes' | 'details';

/** What a reviewer is told of a branch, as Markdown in which whatever a task or an agent wrote stays text. */
export interface Description {
  title: string;
  parts: Record<Part, string>;
  /** The branch's tasks and revisions that are still open. */
  unfinished?: Task[];
  /** The repository's own template for pull requests. */
  template?: string;
}

export async function describeBranch(
  layout: Layout,
  repository: Repository,
  { mergeBase, tip }: { mergeBase: string; tip: string },
  verification?: Verification,
): Promise<Description> {
  const log = await readLog(repository.top, ['--reverse', '--no-merges', `${mergeBase}..${tip}`, '--']);
  const commits = log.filter(({ isState }) => !isState);
  const graph = buildGraph(everyTask(layout));
  const ownerOf = ownerFinder(graph.tasks.values());
  const landed = commits.flatMap(({ landed: ids, time }) => ids.flatMap((id) => ownerOf(id, time) ?? []));
  const roots = [...new Set(landed.map((task) => ancestorsOf(graph, task).at(-1) ?? task))];
  const tasks = [...new Set(roots.flatMap((root) => withRevisions(graph, root)))].filter(
    ({ status }) => status !== 'Cancelled',
  );
  // A request is worded as a wish, and a revision as a retort, so a reviewer knows a task best by its commit.
  const subjectOf = (task: Task): string => {
    const family = [task, ...descendantsOf(graph, task.taskId)];
    const own = commits.filter(({ landed: ids, time }) => ids.some((id) => family.includes(ownerOf(id, time) as Task)));
    const isTitled = own.length > 1 && task.progress?.title !== undefined;
    return own[0] && !isTitled ? headline(own[0].message, LONGEST_TITLE) : changeSubject(task).subject;
  };
  const requests = roots.filter(
    ({ progress, status }) => !progress?.revises && !progress?.feedback && status !== 'Cancelled',
  );
  const unfinished = tasks.filter((task) => !isClosed(task) && !graph.children.has(task.taskId));
  return {
    unfinished,
    title: titleFor(requests.map(subjectOf), commits),
    parts: {
      what: changesIn(commits),
      why: askedFor(requests, commits),
      proof: proofLines(tasks, verification, (task) => prose(subjectOf(task))).join('\n'),
      notes: notesOn(tasks, unfinished),
      details: foldedAway(tasks),
    },
    template: await templateAt(repository, tip),
  };
}

/** A squash takes the title for its subject, so a commit's own subject is the best one. */
function titleFor(ofRequests: readonly string[], commits: readonly LoggedCommit[]): string {
  const ofCommits = commits.map(({ message }) => headline(message, LONGEST_TITLE));
  const [first = ofCommits[0] ?? 'Record the work of taskbus', ...rest] = new Set(ofRequests);
  if (rest.length === 0 && ofCommits.includes(first)) return first;
  const bare = (subject: string): string => subject.replace(CONVENTIONAL_PREFIX, '');
  const types = ofCommits.map((subject) => CONVENTIONAL_PREFIX.exec(subject)?.[1]);
  const type = types.includes(undefined) ? undefined : types.includes('feat') ? 'feat' : types[0];
  const start = type ? `${type}: ${uncapitalised(bare(first))}` : first;
  const whole = [start, ...rest.map((subject) => uncapitalised(bare(subject)))].join('; ');
  return whole.length <= LONGEST_TITLE || rest.length === 0
    ? whole
    : `${start}; and ${plural(rest.length, 'more change')}`;
}

/** The user's own words, where no commit repeats them. */
function askedFor(requests: readonly Task[], commits: readonly LoggedCommit[]): string {
  const isSaid = (words: string): boolean =>
    commits.some(({ message }) =>
      oneLine(message).toLowerCase().includes(oneLine(words).toLowerCase().replace(/\.$/, '')),
    );
  const issues = requests
    .flatMap(({ progress }) => progress?.issue ?? [])
    .map(({ repo, number }) => `For ${repo}#${number}.`);
  const asked = requests.flatMap(({ description = '', progress }) =>
    progress?.issue || isSaid(description) ? [] : `"${prose(headline(oneLine(description), 600))}"`,
  );
  const quoted =
    asked.length > 1 ? [`Asked for:\n\n${items(asked).join('\n')}`] : asked.map((words) => `Asked for: ${words}`);
  return [...issues, ...quoted].join('\n\n');
}

function changesIn(commits: readonly LoggedCommit[]): string {
  const bodyOf = ({ message }: LoggedCommit): string => prose(withoutTrailers(message.replace(/^.*\n*/, '')));
  const [only] = commits;
  if (only && commits.length === 1) return bodyOf(only) || prose(headline(only.message));
  const listed = commits.slice(0, MOST_COMMITS).map((commit) => {
    const body = bodyOf(commit).replace(/^(?=.)/gm, '  ');
    // A bare hash becomes a link on GitHub.
    return `- **${prose(headline(commit.message))}** (${commit.commit.slice(0, 7)})${body && `\n\n${body}`}`;
  });
  return [...listed, ...(commits.length > MOST_COMMITS ? [`- and ${commits.length - MOST_COMMITS} more`] : [])].join(
    '\n\n',
  );
}

function proofLines(
  tasks: readonly Task[],
  verification: Verification | undefined,
  nameOf: (task: Task) => string,
): string[] {
  if (!verification) return ['Before this is opened, the checks run again on a clean checkout, and are listed here.'];
  const { checks, failures, changed_tests: changed } = verification;
  const named = new Map(tasks.map((task) => [task.taskId, task]));
  const unproven = verification.tasks.flatMap(({ taskId, reason }) => {
    const task = named.get(taskId);
    return task && reason ? `**Unproven:** ${nameOf(task)}. ${prose(reason)}` : [];
  });
  const own = tasks.filter(isDone).flatMap(({ delegation_details: details }) => toList(details?.verify));
  const judged = tasks.filter(
    ({ status, validation_result: verdict }) => status === 'Validated' || verdict === 'Validated',
  );
  const facts = [
    ...failures.map(({ reason }) => `**Fails:** ${prose(reason)}`),
    ...checks.flatMap((check) =>
      evidenceLines({ commands: [check] }).map((line) => withCommand(line, headline(check.run))),
    ),
    ...(failures.length > 0 ? [] : [...new Set(own)].map((command) => `${code(command)} passes.`)),
    ...new Set(unproven),
    ...(judged.length > 0
      ? [
          `A second agent checked ${someOf([...new Set(judged.map((task) => `"${nameOf(task)}"`))])} against what was asked.`,
        ]
      : []),
  ];
  const tests = changed.map(({ kind, name, accepted_by: by, why }) =>
    [
      `${code(name)}${kind === 'test' ? ' no longer passes or runs.' : ':'}`,
      by ? acceptanceText(by) : 'changed by hand.',
      why && prose(why),
    ]
      .filter(Boolean)
      .join(' '),
  );
  return [
    checks.length > 0 ? 'On a clean checkout of this branch:' : 'The project has no check that ran on this branch.',
    ...(facts.length > 0 ? ['', ...items(facts)] : []),
    '',
    ...(tests.length > 0
      ? ['Existing tests and their settings that changed:', '', ...items(tests)]
      : ['No existing test was changed.']),
  ];
}

function withCommand(line: string, command: string): string {
  return line.endsWith(`: ${command}`) ? `${prose(line.slice(0, -command.length))} ${code(command)}` : prose(line);
}

function notesOn(tasks: readonly Task[], unfinished: readonly Task[]): string {
  const lists = {
    'Assumed, and not asked': tasks.flatMap(({ progress }) => progress?.assumptions ?? []).map(prose),
    'Open findings': tasks
      .flatMap(({ progress }) => progress?.findings ?? [])
      .map(({ severity, detail }) => `${severity}: ${prose(detail)}`),
    'Not finished': unfinished.map((task) => `${prose(titleOf(task))} (${task.status})`),
  };
  return Object.entries(lists)
    .flatMap(([title, lines]) => (lines.length > 0 ? `${title}:\n\n${items([...new Set(lines)]).join('\n')}` : []))
    .join('\n\n');
}

function foldedAway(tasks: readonly Task[]): string {
  if (tasks.length === 0) return '';
  const spend = sumSpend(tasks.map(taskSpend));
  const cost =
    spend.tokens > 0 || spend.cost_usd > 0
      ? `Spend: ${text(dollars(spend))}, for ${spend.tokens.toLocaleString('en-US')} tokens.`
      : 'No spend was recorded.';
  return [
    '<details>',
    `<summary>Made by agents in ${plural(tasks.length, 'task')}: the plan and its cost</summary>`,
    '',
    cost,
    '',
    ...graphLines(graphOf(tasks)),
    '',
    '</details>',
  ].join('\n');
}

function items(lines: readonly string[]): string[] {
  const shown = lines.slice(0, MOST_ITEMS).map((line) => `- ${line.replace(/\n+/g, ' ')}`);
  return lines.length > MOST_ITEMS ? [...shown, `- and ${lines.length - MOST_ITEMS} more`] : shown;
}

/** GitHub looks in these three folders, in this order. */
async function templateAt(repository: Repository, commit: string): Promise<string | undefined> {
  const names = await gitList(repository.top, ['ls-tree', '-z', '--name-only', commit, '--', '.', '.github/', 'docs/']);
  const [path] = ['.github/', '', 'docs/'].flatMap((folder) =>
    names.filter(
      (name) => name.startsWith(folder) && /^pull_request_template(\.(md|txt))?$/i.test(name.slice(folder.length)),
    ),
  );
  const bytes = path === undefined ? undefined : await bytesAt(repository.top, commit, path);
  return bytes && path ? valueOrThrow(decode(bytes, path, LIMITS.fileBytes)).text.replace(/\r\n?/g, '\n') : undefined;
}
