import { authorshipIn } from '../../attempts/authorship.ts';
import { refusal } from '../../base/problem.ts';
import { headline } from '../../base/text.ts';
import type { Graph } from '../../core/plan/graph.ts';
import { ancestorsOf, buildGraph, descendantsOf, parentOf } from '../../core/plan/graph.ts';
import { ownerFinder } from '../../core/plan/identity.ts';
import { soleAuthorOf, withRevisions } from '../../core/plan/requests.ts';
import type { Task } from '../../generated/formats.ts';
import { CONVENTIONAL_PREFIX, TASK_TRAILER, TRAILER_LINE, withoutTrailers } from '../../git/branch/commit-message.ts';
import { differences } from '../../git/changes.ts';
import type { Tip } from '../../git/head.ts';
import type { Repository } from '../../git/repository.ts';
import { branchCommit, replay } from '../../git/trees.ts';
import { layoutOf } from '../../store/layout.ts';
import { readThread } from '../../store/threads.ts';
import type { OwnCommit, OwnCommits } from './own-commits.ts';
import { isStatePath } from './own-commits.ts';

/** The commits that become one, oldest first. */
type Group = OwnCommit[];

export interface Folded {
  /** The new tip, with no state commit on it. */
  tip: Tip;
  /** The new commits, oldest first, each with those that it is made of. */
  groups: { commit: string; members: Group }[];
  /** One sentence for each fold that conflicts. */
  skipped: string[];
}

/** Makes the commits of a tidy branch, and moves nothing. State commits are left out, and the code's tree stays the same. */
export async function foldCommits(
  repository: Repository,
  { floor, commits }: OwnCommits,
  tasks: readonly Task[],
): Promise<Folded> {
  const graph = buildGraph(tasks);
  const ownerOf = ownerFinder(tasks);
  const tasksOf = (group: Group): Task[] =>
    group.flatMap(({ landed, time }) => landed.flatMap((id) => ownerOf(id, time) ?? []));
  const skipped: string[] = [];
  let groups: Group[] = [];
  for (const commit of commits.filter(({ isState }) => !isState)) {
    const { own, related } = relatedTo(graph, tasksOf([commit]));
    const holding = (wanted: Set<Task>) => groups.filter((group) => tasksOf(group).some((task) => wanted.has(task)));
    const candidates = holding(related);
    // Two revisions of work that is pushed may have nothing to do with each other.
    const isPlain = candidates.length === 1 && holding(own).length === 1;
    const target = isPlain ? candidates[0] : await closest(repository, commit, candidates);
    const folded = groups.map((group) => (group === target ? [...group, commit] : group));
    const isSound = target && (await treesOf(repository, floor, folded)) !== undefined;
    if (target && !isSound)
      skipped.push(`"${headline(commit.message, 72)}" stays a commit of its own, since folding it conflicts.`);
    groups = isSound ? folded : [...groups, [commit]];
  }

  const trees = await treesOf(repository, floor, groups);
  if (!trees)
    throw refusal('The branch cannot be tidied without changing its code.', 'Nothing was changed. Push it with git.');
  const made: Folded['groups'] = [];
  let tip = floor;
  for (const [index, members] of groups.entries()) {
    const [first, tree] = [members[0] as OwnCommit, trees[index] as string];
    const isSame = members.length === 1 && first.parents[0] === tip.commit;
    const message = joinedMessage(members, (member) => describesWhole(repository, graph, tasksOf([member])));
    tip = {
      tree,
      commit: isSame
        ? first.commit
        : await branchCommit(repository, { base: tip.commit, tree }, message, { authorOf: first.commit }),
    };
    made.push({ commit: tip.commit, members });
  }
  return { tip, groups: made, skipped };
}

/**
 * The tasks whose commits these may join. `own` has themselves, the work that they revise, and for a closing review's fix
 * its request's. `related` adds the other revisions of that work.
 */
function relatedTo(graph: Graph, tasks: readonly Task[]): { own: Set<Task>; related: Set<Task> } {
  const followed = tasks.flatMap((task) => {
    const [revises] = [task, ...ancestorsOf(graph, task)].flatMap(({ progress }) => progress?.revises ?? []);
    return (task.progress?.fix_up ? parentOf(graph, task) : graph.tasks.get(revises ?? '')) ?? [];
  });
  return {
    own: new Set([...tasks, ...followed, ...followed.flatMap(({ taskId }) => descendantsOf(graph, taskId))]),
    related: new Set([...tasks, ...followed.flatMap((task) => withRevisions(graph, task))]),
  };
}

/** The last that changed one of the same files. A change to other files is a commit in its own right. */
async function closest(
  repository: Repository,
  commit: OwnCommit,
  candidates: readonly Group[],
): Promise<Group | undefined> {
  if (candidates.length === 0) return undefined;
  const pathsOf = async ({ commit: id }: OwnCommit): Promise<string[]> =>
    (await differences(repository, `${id}^`, id)).map(({ path }) => path);
  const changed = new Set(await pathsOf(commit));
  for (const group of candidates.toReversed())
    if ((await Promise.all(group.map(pathsOf))).flat().some((path) => changed.has(path))) return group;
  return undefined;
}

/** The tree after each group. Undefined if one conflicts or comes to nothing, or if the last is not the code that was proven. */
async function treesOf(repository: Repository, floor: Tip, groups: readonly Group[]): Promise<string[] | undefined> {
  const trees: string[] = [];
  for (const group of groups) {
    const before = trees.at(-1) ?? floor.tree;
    let tree = before;
    for (const { commit, tree: own } of group) {
      const merged = await replay(repository, { base: `${commit}^`, tree: own }, { commit: floor.commit, tree });
      if (merged.conflicts.length > 0) return undefined;
      tree = merged.tree;
    }
    if (tree === before && group.length > 1) return undefined;
    trees.push(tree);
  }
  const members = groups.flat();
  const [newest] = members.toSorted((a, b) => b.place - a.place);
  const changes = newest ? await differences(repository, newest.tree, trees.at(-1) ?? floor.tree) : [];
  return changes.every(({ path }) => isStatePath(repository, path)) ? trees : undefined;
}

/** The author of a revision is asked for a message that covers the earlier work too, if one agent did all of that. */
function describesWhole({ root }: Repository, graph: Graph, [task]: readonly Task[]): boolean {
  const revised = graph.tasks.get(task?.progress?.revises ?? '');
  if (!task || !revised || !soleAuthorOf(graph, revised)) return false;
  return authorshipIn(readThread(layoutOf(root), task.taskId)).written !== undefined;
}

/** The last message that covers the whole leads, and what a revision changed after it follows as a paragraph. */
function joinedMessage(members: Group, isWhole: (member: OwnCommit) => boolean): string {
  const lead = members.slice(1).findLast(isWhole) ?? (members[0] as OwnCommit);
  if (members.length === 1) return lead.message;
  const later = members.slice(members.indexOf(lead) + 1).map(({ message }) => {
    const [subject = '', ...body] = withoutTrailers(message).split('\n');
    return `Revised: ${subject.replace(CONVENTIONAL_PREFIX, '').replace(/\.?$/, '.')}\n${body.join('\n').trim()}`.trim();
  });
  const own = [...new Set(members.flatMap(({ landed }) => landed))].map((id) => `${TASK_TRAILER}: ${id}`);
  const others = (lead.message.match(TRAILER_LINE) ?? [])
    .map((line) => line.trim())
    .filter((line) => !line.startsWith(TASK_TRAILER));
  return `${[withoutTrailers(lead.message), ...later, [...own, ...others].join('\n')].join('\n\n')}\n`;
}
