import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globMatcher } from '../../base/globs.ts';
import type { CheckTarget, CleanRoom, Traces } from '../../checks/target.ts';
import type { Task } from '../../generated/formats.ts';
import { differences } from '../../git/changes.ts';
import { tryGit } from '../../git/git.ts';
import type { Tip } from '../../git/head.ts';
import type { Work } from '../../git/kept-work.ts';
import { entryAt, inProject, isWithin, unlandedState } from '../../git/paths.ts';
import { codeId } from '../../git/trees.ts';
import { writeIgnoredArtifacts } from '../../git/worktree/artifacts.ts';
import { cleanRoomId, prepareCleanRoom } from '../../git/worktree/clean-room.ts';
import type { Worktree } from '../../git/worktree/worktree.ts';
import { timed } from '../phases.ts';
import { violationsOf } from './attempts/edits.ts';
import type { Context } from './context.ts';

/** No later command needs these, so a check that leaves only them has built nothing. */
const isByProduct = globMatcher(['**/{__pycache__,.*_cache,.*cache,.coverage,.nyc_output,.hypothesis}', '.state']);

/** A tree to run commands on. */
export interface Subject {
  tip: Tip;
  /** An earlier commit that serves as the base, so that what has landed since counts as part of the change. */
  since?: Tip;
  tree: string;
  signal: AbortSignal;
  /** The task whose bounds apply to the edits of a check or its `fix` command. */
  task?: Task;
  /** The git-ignored artifacts of this work are written beside the tree. */
  works?: readonly Work[];
}

/** Calls `use` with a checking worktree for the subject. No attempt has ever worked there. */
export async function withCheckout<T>(
  context: Context,
  subject: Subject,
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const { pool, repository } = context;
  // Where `setup` runs for each tree, the wrong worktree would cost another run of it.
  const hasChoice = pool.all().filter(({ record }) => record.made?.built || record.made?.copiesProject).length > 1;
  const code = hasChoice ? await codeId(repository, subject.tree) : undefined;
  return pool.borrow('checks', (worktree) => use(new Checkout(context, worktree, subject)), code);
}

export class Checkout implements CleanRoom {
  readonly worktree: Worktree;
  readonly ran = new Set<string>();
  /** The subject's tree, with the edits that were kept. */
  tree: string;
  readonly #context: Context;
  readonly #subject: Subject;
  #changed: string[] = [];
  #isReady = false;
  /** The untracked and ignored paths that the commands so far have left. */
  #seen = new Set<string>();

  constructor(context: Context, worktree: Worktree, subject: Subject) {
    this.#context = context;
    this.worktree = worktree;
    this.#subject = subject;
    this.tree = subject.tree;
  }

  async forChecks(): Promise<CheckTarget> {
    const { repository, config } = this.#context;
    const { signal } = this.#subject;
    const tip = this.#subject.since ?? this.#subject.tip;
    const ids = new Map<string, Promise<string>>();
    const idOf = (tree: string): Promise<string> => {
      const id = ids.get(tree) ?? codeId(repository, tree);
      ids.set(tree, id);
      return id;
    };
    const [change, baseId, roomId] = await Promise.all([
      differences(repository, tip.tree, this.tree),
      idOf(tip.tree),
      cleanRoomId(repository, config),
    ]);
    this.#changed = change.map(({ path }) => path);
    return {
      folder: this.worktree.folder,
      signal,
      room: this,
      roomId,
      changed: this.#changed.map((path) => inProject(repository, path)),
      base: {
        commit: tip.commit,
        codeId: baseId,
        roomId,
        visit: (use) => this.visit({ tree: tip.tree, works: [] }, use),
      },
      codeId: () => idOf(this.tree),
      checkpoint: async () => {
        const saved = this.tree;
        return { rollBack: async () => void this.#moveTo(saved) };
      },
    };
  }

  /** Lends this worktree to another tree for a while, which saves installing the dependencies in a second one. */
  async visit<T>(other: Pick<Subject, 'tree' | 'works'>, use: (target: CheckTarget) => Promise<T>): Promise<T> {
    const guest = new Checkout(this.#context, this.worktree, { ...this.#subject, ...other });
    this.clean();
    return use(await guest.forChecks());
  }

  /** Throws a SetupFailure if the worktree cannot be prepared. */
  async enter(): Promise<void> {
    if (this.#isReady) return;
    const { tip, signal, works = [] } = this.#subject;
    const { config, earlier } = this.#context;
    const setup = earlier?.tree === this.tree ? earlier.setup : config.setup;
    await prepareCleanRoom(this.worktree, { base: tip.commit, tree: this.tree }, { ...config, setup }, signal, (work) =>
      timed(this.#subject.task ? undefined : this.#context.onPhase, { phase: 'setup' }, work),
    );
    for (const work of works) await writeIgnoredArtifacts(this.worktree, work);
    this.#seen = new Set(works.flatMap(({ ignoredArtifacts }) => Object.keys(ignoredArtifacts)));
    this.#isReady = true;
  }

  clean(): void {
    this.#isReady = false;
    this.ran.clear();
  }

  async collect({ newFiles } = { newFiles: false }): Promise<Traces> {
    const { repository, config } = this.#context;
    const { edited, untracked, ignored } = await this.worktree.status();
    const isNew = (path: string): boolean => !this.#seen.has(path) && !this.worktree.isProvided(path);
    const isOutput = (path: string): boolean =>
      !isByProduct(inProject(repository, path)) &&
      !config.checks.some(({ report }) => report === inProject(repository, path));
    // A kept cache is never new, and yet any check may have built in it.
    const isKept = globMatcher(config.keep);
    const left = [...untracked, ...ignored];
    const built = left.some((path) => isOutput(path) && (isNew(path) || isKept(inProject(repository, path))));
    const touched = [...(await this.#rewritten(edited)), ...(newFiles ? untracked.filter(isNew) : [])];
    for (const path of left) this.#seen.add(path);
    if (touched.length === 0) return { edited: [], built, keep: () => false };

    const { files, must_not_modify: mustNotModify = [] } = this.#subject.task?.delegation_details ?? {};
    const access = { edit: ['**'], files, mustNotModify, dropStrays: false, outputs: [] };
    const outside = new Set(violationsOf(repository, touched, access).map(({ path }) => path));
    const tree = await this.worktree.snapshot(
      touched.filter((path) => !outside.has(path) || this.#changed.includes(path)),
    );
    await this.worktree.checkOut(this.#subject.tip.commit, this.tree);
    return { edited: touched.map((path) => inProject(repository, path)), built, keep: () => this.#moveTo(tree) };
  }

  /** git also lists a file that is just as it checked it out, if that was committed with the wrong line endings. */
  async #rewritten(listed: readonly string[]): Promise<string[]> {
    const { top, repository, ownIndex } = this.worktree;
    const paths: string[] = [];
    for (const path of listed.filter((one) => !isWithin(one, unlandedState(repository)))) {
      const entry = entryAt(top, path);
      if (entry?.isDirectory()) continue;
      const written = await tryGit(top, ['cat-file', '--filters', `${this.tree}:${path}`], ownIndex);
      if (!entry?.isFile() || !written.stdout.equals(readFileSync(join(top, path)))) paths.push(path);
    }
    return paths;
  }

  #moveTo(tree: string): boolean {
    if (tree === this.tree) return false;
    this.tree = tree;
    this.clean();
    return true;
  }
}
