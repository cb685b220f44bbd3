import { LIMITS } from '../../../base/limits.ts';
import { shellWord } from '../../../base/text.ts';
import { maskSecrets, type Secret } from '../../../checks/secrets.ts';
import type { BatchFailure } from '../../../checks/target.ts';
import type { Landing } from '../../../core/report/verdicts.ts';
import { commitMessages } from '../../../git/branch/commit-message.ts';
import type { Tip } from '../../../git/head.ts';
import { hasPlainSubjects } from '../../../git/history/recent-subjects.ts';
import type { KeptWork } from '../../../git/kept-work.ts';
import { namePaths } from '../../../git/paths.ts';
import type { Repository } from '../../../git/repository.ts';
import type { Patch } from '../../../git/trees.ts';
import { withoutIgnoredArtifacts } from '../../../git/worktree/artifacts.ts';
import { mask } from '../../../platform/api-keys.ts';
import type { LandingRequest } from '../../workspaces.ts';
import type { Context } from '../context.ts';

/** A change on its way to the branch. */
export interface Candidate {
  request: LandingRequest;
  kept: KeptWork;
  /** What is to be committed. Hooks and `fix` commands may change it. */
  patch: Patch;
  /** Where the claim began, if some of its work has been committed since. The checks judge that work too. */
  since?: Tip;
  message: string;
  /** The messages to try if a hook refuses that one. */
  plainer: string[];
  /** The hooks and the proof have passed. */
  vetted?: boolean;
  unproven?: string;
  /** How its batch failed, if the search led to this change. */
  failure?: BatchFailure;
  /** How often the branch has moved under it. */
  overtaken: number;
  /** How often a `fix` command has changed it. */
  fixes: number;
}

export interface Rejection {
  reason: string;
  details?: string;
  symptom?: string;
}

/** Runs the checks that need only the diff. A change that passes them becomes a candidate. */
export async function admit(context: Context, request: LandingRequest, kept: KeptWork): Promise<Candidate | Landing> {
  const { repository, config } = context;
  const { secrets, marked, oversized } = await context.inspector.inspect(kept);
  if (oversized.length > 0) return refusedLanding(kept, tooLarge(oversized));
  if (secrets.length > 0 && !request.task.progress?.secret_allowed) return haltedBy(secrets, request, kept);
  if (marked.length > 0) return refusedLanding(kept, markersIn(marked));
  const patch = { base: kept.base, tree: await withoutIgnoredArtifacts(repository, kept) };
  // A summary may quote a secret that the change itself no longer holds.
  const [message = '', ...plainer] = await Promise.all(
    commitMessages(config.commit_message, request.task, request, await hasPlainSubjects(repository)).map((text) =>
      maskSecrets(text),
    ),
  );
  return { request, kept, patch, message, plainer, overtaken: 0, fixes: 0 };
}

export function refusedLanding(kept: KeptWork | undefined, { reason, details, symptom }: Rejection): Landing {
  return { kind: 'refused', reason, details, input: kept?.tree, ...(symptom && { symptom }) };
}

export function conflictIn(repository: Repository, paths: readonly string[]): Rejection {
  return {
    reason: `The change conflicts with what has landed since, in ${namePaths(repository, paths)}.`,
    details: 'Your workspace now holds both. Resolve each conflict so that both changes do their job.',
  };
}

function tooLarge(paths: readonly string[]): Rejection {
  return {
    reason: `No file over ${LIMITS.landedFileBytes / 2 ** 20} MB can land, and the change holds ${paths.join(', ')}.`,
    details: 'Remove it, or have it generated or downloaded where it is needed.',
  };
}

export function markersIn(paths: readonly string[]): Rejection {
  return {
    reason: `Conflict markers are left in ${paths.join(', ')}.`,
    details: 'Keep what both sides meant, and remove the lines that start with <<<<<<<, ======= and >>>>>>>.',
  };
}

function haltedBy(secrets: readonly Secret[], { task }: LandingRequest, { ref }: KeptWork): Landing {
  const places = [...new Set(secrets.map(({ path, rule }) => `${path} (${rule})`))].join(', ');
  const details =
    `Nothing landed. The work, with the secret in it, is on ${ref}, which git push does not send. ` +
    `See it with taskbus diff ${shellWord(task.taskId)}. If it is real, revoke it.`;
  const values = secrets.map(({ value }) => value);
  const reason = mask(`The change holds what looks like a secret: ${places}.`, values);
  return { kind: 'halted', reason, details, secret: true };
}
