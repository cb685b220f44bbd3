import { filterMatcher, isExclusion, normalPath, patternsOf } from '../../base/globs.ts';
import { withoutUndefined } from '../../base/text.ts';
import type { AskedRights, Delegation, Task } from '../../generated/formats.ts';
import { ancestorsOf, type Graph } from './graph.ts';

/** What a task may do to the project. */
export type Rights = Pick<Delegation, 'files' | 'must_not_modify' | 'may_remove_tests'>;

/** What a planned task asked for, and did not get. */
export type Withheld = Omit<AskedRights, 'planner'>;

/** The most that the task can pass on. With no task, that is all but the right to remove tests. */
export function rightsOf(graph: Graph, task: Task | undefined): Rights {
  if (!task) return {};
  const { must_not_modify, may_remove_tests } = task.delegation_details ?? {};
  const limiting = [task, ...ancestorsOf(graph, task)].find((one) => !namesOnlyDocuments(one));
  return withoutUndefined({ files: limiting?.delegation_details?.files, must_not_modify, may_remove_tests });
}

/** A task that only plans may have named its own documents, which says nothing about the code. */
function namesOnlyDocuments({ delegation_details: details, progress }: Task): boolean {
  const files = details?.files ?? [];
  return !progress?.wrote && files.length > 0 && files.every(isState);
}

/** Cuts a planned task's rights down to `most`. */
export function withinRights(details: Delegation, most: Rights): { details: Delegation; withheld?: Withheld } {
  const { files: own = [], must_not_modify: guarded = [], may_remove_tests: removes } = details;
  const { files: limit = [], must_not_modify: inherited = [] } = most;
  const wanted = own.filter((glob) => !isExclusion(glob));
  const isWider = limit.length > 0 && !wanted.every((glob) => isWithin(glob, limit));
  const isNarrower = wanted.length > 0 && !isWider;
  const files = isNarrower ? union(own, limit.filter(isExclusion)) : union(limit, own.filter(isExclusion));
  // An exclusion applies to the whole list, so one of the task's own would open what it inherits.
  const protects = union(
    inherited,
    guarded.filter((glob) => !isExclusion(glob)),
  );
  const isRefused = removes === true && !most.may_remove_tests;
  const withheld = { ...(isRefused && { may_remove_tests: true }), ...(isWider && { files: own, instead_of: files }) };
  return {
    details: withoutUndefined({
      ...details,
      ...(limit.length > 0 && { files }),
      ...(inherited.length > 0 && { must_not_modify: protects }),
      ...(isRefused && { may_remove_tests: undefined }),
    }),
    ...((isRefused || isWider) && { withheld }),
  };
}

/** The task's details with what it asked for. If the user has edited its `files` meanwhile, those stay. */
export function withGranted(details: Delegation, { may_remove_tests, files, instead_of: given }: Withheld): Delegation {
  const isUnedited = JSON.stringify(details.files) === JSON.stringify(given);
  return { ...details, ...(may_remove_tests && { may_remove_tests }), ...(files && isUnedited && { files }) };
}

/** Each phrase continues "It asks to". */
export function askedFor({ may_remove_tests: removes, files, instead_of: given = [] }: Withheld): string[] {
  return [
    ...(removes ? ['remove or skip tests with no second opinion (may_remove_tests)'] : []),
    ...(files ? [`change ${files.join(', ')}, where its parent's files allow only ${given.join(', ')}`] : []),
  ];
}

export function withheldText(who: string, withheld: Withheld): string {
  const asked = askedFor(withheld).join(', and to ');
  return `${who} asked to ${asked}. Only a person grants that, so it goes without. To allow it, edit its delegation_details.`;
}

/** Globs cannot be compared in general, so this says no when in doubt. The limit's exclusions are inherited apart. */
function isWithin(glob: string, limit: readonly string[]): boolean {
  const included = limit.filter((one) => !isExclusion(one));
  if (included.length === 0 || included.includes(glob) || isState(glob)) return true;
  const allows = filterMatcher(included);
  const [pattern = ''] = patternsOf(glob);
  const parts = pattern.split('/');
  const firstWild = parts.findIndex((part) => /[*?[\]{}()!]/.test(part));
  if (glob.includes('..')) return false;
  // A name with an extension is taken for a file. Any other may be a folder, all of which must be allowed.
  if (firstWild < 0 && /[^/]\.\w+$/.test(pattern)) return allows(pattern);
  const folder = firstWild < 0 ? parts : parts.slice(0, firstWild);
  return [['any'], ['some', 'other']].every((below) => allows([...folder, ...below].join('/')));
}

/** A task's `files` never limit what it writes under `.state/`. */
function isState(glob: string): boolean {
  return normalPath(glob).startsWith('.state/') && !glob.includes('..');
}

function union(first: readonly string[], second: readonly string[]): string[] {
  return [...new Set([...first, ...second])];
}
