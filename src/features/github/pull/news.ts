import { isClosed, isDone } from '../../../core/plan/statuses.ts';
import { proofSentence } from '../../../core/report/proof.ts';
import type { Task } from '../../../generated/formats.ts';
import { isAncestor } from '../../../git/head.ts';
import { readLog } from '../../../git/history/task-commits.ts';
import type { Repository } from '../../../git/repository.ts';
import { prose } from '../../../project/describe/markdown.ts';
import { isConflictKey, resolvesConflict } from '../../../project/pr/merge-base.ts';
import type { Layout } from '../../../store/layout.ts';
import { everyTask } from '../../../store/plan-file.ts';
import type { GitHub } from '../api.ts';
import { readCi } from './ci.ts';
import type { Comment, Trust } from './comments.ts';
import { readComments, reply, trustIn, writtenByTrusted } from './comments.ts';
import type { OpenPull } from './open.ts';
import type { Feedback } from './revisions.ts';
import { authorOf, fromCi, fromComments, fromStranger } from './revisions.ts';

const MOST_COMMENTS = 20;
/** For the whole pull request, since each is a question for the user and a task in the committed plan. */
const MOST_FROM_STRANGERS = 10;
/** A job that waits for a person may never end, and must not hold up the fixing of the others. */
const CI_PATIENCE_MS = 30 * 60_000;

/** What a watch knows of its pull request. */
export interface Watched {
  layout: Layout;
  repository: Repository;
  pull: OpenPull;
  /** The commit that the remote's branch is known to have. */
  head: string;
  pushedAt: number;
  /** The revisions whose work the last push held. */
  pushed: ReadonlySet<string>;
  /** Whether the base has been merged since the last push. */
  hasMerged: boolean;
  sayOnce(text: string): void;
}

/** `moved`: someone else has pushed. `behind`: the branch here has work that the pull request lacks. */
export type News =
  | { kind: 'closed'; how: 'merged' | 'closed' }
  | { kind: 'moved' | 'behind' | 'conflict' }
  | { kind: 'feedback'; feedback: Feedback[] };

export function revisionsOf({ layout, pull }: Pick<Watched, 'layout' | 'pull'>): Task[] {
  return everyTask(layout).filter(({ progress }) => progress?.feedback?.pull === pull.url);
}

export function unpushed(watched: Watched): Task[] {
  return revisionsOf(watched).filter((task) => isDone(task) && !watched.pushed.has(task.taskId));
}

/** Says what is to be done first, and posts the answers that are due. */
export async function readNews(github: GitHub, watched: Watched): Promise<News> {
  const {
    repository,
    pull: { number },
    head,
  } = watched;
  const { data } = await github.octokit.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
    ...github.repo,
    pull_number: number,
  });
  if (data.state !== 'open') return { kind: 'closed', how: data.merged ? 'merged' : 'closed' };
  const revisions = revisionsOf(watched);
  // A merge is resolved alone, since other work would meet only the base's side of its files.
  if (revisions.some((task) => resolvesConflict(task) && !isClosed(task))) return { kind: 'feedback', feedback: [] };
  // For a moment after a push, GitHub still speaks of the commit before it.
  const isCurrent = data.head.sha === head;
  // What another clone has pushed may hold revisions that have taken these comments.
  if (!isCurrent && !(await isAncestor(repository, data.head.sha, head))) return { kind: 'moved' };
  if (watched.hasMerged || unpushed(watched).length > 0) return { kind: 'behind' };

  const trusts = trustIn(github);
  const comments = await readComments(github, number, trusts);
  for (const task of revisions.filter(({ taskId }) => watched.pushed.has(taskId)))
    for (const key of task.progress?.feedback?.keys ?? [])
      if (await reply(github, number, comments, key, answerOf(task, key)))
        watched.sayOnce(`Answered ${subjectOf(key)}.`);
  for (const { author, url } of comments.remarks)
    watched.sayOnce(`${author} has written on no line of the code, so that is left to you: ${url}`);
  if (isCurrent && data.mergeable === false) return { kind: 'conflict' };

  const taken = new Set(revisions.flatMap(({ progress }) => progress?.feedback?.keys ?? []));
  const fresh = comments.open.filter(({ key }) => !taken.has(key));
  const ci = isCurrent ? await ciFeedback(github, watched, taken, data.base.sha) : [];
  return { kind: 'feedback', feedback: [...ci, ...(await commentFeedback(watched, fresh, trusts))] };
}

async function ciFeedback(
  github: GitHub,
  { layout, repository, pull, head, pushedAt, sayOnce }: Watched,
  taken: ReadonlySet<string>,
  base: string,
): Promise<Feedback[]> {
  const { name, ref } = pull.prepared.base;
  const jobs = await readCi(github, head);
  const failed = jobs.filter(({ state }) => state === 'failed');
  if (jobs.some(({ state }) => state === 'pending') && Date.now() < pushedAt + CI_PATIENCE_MS) return [];
  if (jobs.length > 0 && jobs.every(({ state }) => state === 'passed'))
    sayOnce(`CI has passed on ${head.slice(0, 7)}.`);
  const redBefore =
    failed.length > 0
      ? (await readCi(github, base)).filter(({ state }) => state === 'failed').map((job) => job.name)
      : [];
  for (const job of failed.filter((one) => redBefore.includes(one.name)))
    sayOnce(`${job.name} fails on ${name} too, so no agent is paid to fix it.`);
  const ours = failed.filter((job) => !redBefore.includes(job.name));
  if (ours.length === 0) return [];
  // A push of state alone runs CI again, so a failure is known by the last commit of code.
  const key = `ci:${await lastCodeCommit(repository, head)}`;
  if (!taken.has(key)) return [await fromCi(github, key, ours, await authorOf(layout, repository, ref))];
  sayOnce(`CI fails on ${head.slice(0, 7)}. A revision has taken that failure already, so no other is made.`);
  return [];
}

async function commentFeedback(watched: Watched, comments: readonly Comment[], trusts: Trust): Promise<Feedback[]> {
  const { layout, repository, pull, sayOnce } = watched;
  const workOf = ({ place }: Comment): Promise<Task | undefined> =>
    authorOf(layout, repository, pull.prepared.base.ref, place?.path);
  const trusted = await writtenByTrusted(comments, trusts);
  const byWork = new Map<string | undefined, { revises?: Task; comments: Comment[] }>();
  for (const comment of trusted.slice(0, MOST_COMMENTS)) {
    const revises = await workOf(comment);
    // A stranger's words reach no agent through the thread that a trusted person has joined.
    const place = comment.place && { ...comment.place, earlier: await writtenByTrusted(comment.place.earlier, trusts) };
    byWork.set(revises?.taskId, {
      revises,
      comments: [...(byWork.get(revises?.taskId)?.comments ?? []), { ...comment, place }],
    });
  }
  const feedback = [...byWork.values()].map((one) => fromComments(one.comments, one.revises));

  const strangers = comments.filter((comment) => !trusted.includes(comment));
  const room = Math.max(
    0,
    MOST_FROM_STRANGERS - revisionsOf(watched).filter(({ progress }) => progress?.untrusted).length,
  );
  for (const comment of strangers.slice(0, room)) feedback.push(fromStranger(comment, await workOf(comment)));
  if (strangers.length > room)
    sayOnce(
      `Only the first ${MOST_FROM_STRANGERS} comments by people who cannot write to the repository are taken. The rest are left to you.`,
    );
  return feedback;
}

function subjectOf(key: string): string {
  const [kind, id = ''] = key.split(':');
  if (kind === 'comment' || kind === 'review') return `${kind} ${id}`;
  return `the ${kind === 'ci' ? 'failed CI run on' : 'conflict with'} ${id.slice(0, 7)}`;
}

/** A stranger's text has steered the agent, so nothing that the agent says in reply is posted. */
function answerOf(task: Task, key: string): string {
  const { commit, untrusted, reported, answer } = task.progress ?? {};
  const about = key.startsWith('ci:')
    ? 'About the failed CI run: '
    : isConflictKey(key)
      ? 'About the conflict with the base: '
      : '';
  const said = untrusted ? '' : prose((reported?.summary ?? answer ?? '').slice(0, 1500).toWellFormed());
  const doubt = proofSentence(task);
  return [
    `${about}${commit ? `Changed in ${commit.slice(0, 7)}.` : 'Nothing was changed.'}`,
    said,
    commit && doubt && prose(doubt),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function lastCodeCommit({ top }: Repository, head: string): Promise<string> {
  return (await readLog(top, ['--first-parent', '-n50', head, '--'])).find(({ isState }) => !isState)?.commit ?? head;
}
