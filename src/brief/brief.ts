import { LIMITS } from '../base/limits.ts';
import { duration, toList } from '../base/text.ts';
import { type Catalog, type Config, confinedTo, type Mode, writesProject } from '../core/catalog/catalog.ts';
import type { AttemptSpec, ModeWork, ThreadEntry } from '../core/engine/events.ts';
import { writesOnlyDocs } from '../core/plan/docs-order.ts';
import { ancestorsOf, type Graph } from '../core/plan/graph.ts';
import { messagesTo } from '../core/plan/messages.ts';
import { PLANNER } from '../core/plan/requests.ts';
import { findingLine, findingsAround } from '../core/report/findings.ts';
import type { Finding, Overview, Result, Task } from '../generated/formats.ts';
import type { Section } from './fit.ts';
import { bullets, fenced, fit } from './fit.ts';
import { type Reporting, reportingText } from './reporting.ts';
import { choicesText, contextText, premisesText, producedText, roleText, siblingsText, taskText } from './task-text.ts';
import { messagesText, threadText } from './thread-text.ts';

const MOST_DEPENDENCIES = 40;
/** A weight so high that the section is never cut. */
const WHOLE = 1000;

/** The finished work that a revision follows up, as text. */
export interface Revised {
  requests: string;
  reports: string;
  thread: string;
  diff: string;
}

interface BriefFacts extends Pick<Reporting, 'resultPath' | 'reportsBy' | 'cannotAsk'> {
  catalog: Catalog;
  project: Pick<Overview, 'project_name' | 'goal'>;
  graph: Graph;
  task: Task;
  order: AttemptSpec;
  work: ModeWork;
  mode: Mode;
  folder: string;
  inPlace: boolean;
  conflicts: readonly string[];
  thread: readonly ThreadEntry[];
  /** The task's change so far, where git knows it. */
  diff?: string;
  revised?: Revised;
  /** Absent if the attempt's work is not committed. */
  commitGuide?: string;
  /** What AGENTS.md and CLAUDE.md say. */
  houseRules: string;
  /** The notes that bear on the task, as text. */
  notes: string;
  resultOf(taskId: string): Result | undefined;
}

interface Bounds {
  /** The folder of a claim that has one of its own. */
  worktree?: string;
  catalog: Catalog;
  task: Task;
  mode: Mode;
  edit: readonly string[];
  inPlace: boolean;
  conflicts: readonly string[];
}

/** A part of a brief. One that is `history` says what happened before, which an agent that was there knows. */
export interface BriefSection extends Section {
  title: string;
  history?: true;
}

/** What stays the same between attempts comes first, for the prompt cache. */
export function briefSections(facts: BriefFacts): BriefSection[] {
  const { catalog, project, graph, task, order, work, mode } = facts;
  const ancestors = ancestorsOf(graph, task);
  const earlier = [
    ...[task, ...ancestors].flatMap((member) => member.dependencies ?? []),
    ...(graph.children.get(task.taskId) ?? []),
  ];
  const messages = messagesTo(graph, task);
  const produced = [...new Set(earlier)].slice(-MOST_DEPENDENCIES).flatMap((id) => {
    const finished = graph.tasks.get(id);
    const told = finished?.progress?.messages?.filter((one) => !messages.some((own) => own.id === one.id));
    return finished ? [{ task: finished, result: facts.resultOf(id), told }] : [];
  });
  const reworked = graph.tasks.get(task.delegation_details?.rework_of ?? '');
  const planners = reworked ? ancestorsOf(graph, reworked) : ancestors;
  const plans = mode.queue === 'planning' || task.progress?.detour?.reason === 'supervision';
  const others = plans ? [...graph.tasks.values()].filter(({ taskId }) => taskId !== task.taskId) : [];
  const reporting: Reporting = {
    ...facts,
    ...order,
    routedKinds: Object.keys(catalog.config.blocked),
    mustPlan: order.maySplit && (order.mustPlan || mode.slug === PLANNER),
    readOnly: work.edit.length === 0,
    commits: facts.commitGuide !== undefined,
  };
  const inPlan = 'The whole text is in project_overview.json.';
  return [
    { title: `Your role: ${mode.name}`, text: roleText(mode), weight: 4 },
    {
      title: 'House rules',
      text: facts.houseRules,
      weight: 2,
      rest: 'Read AGENTS.md and CLAUDE.md for the rest.',
    },
    { title: 'The project', text: [project.project_name, project.goal].filter(Boolean).join(': '), weight: 1 },
    { title: 'What you may choose from', text: plans ? choicesText(catalog, others) : '', weight: 3 },
    { title: `Your task: ${task.taskId}`, text: taskText(task, ancestors), weight: 6, rest: inPlan },
    { title: 'The plan that it is a part of', text: premisesText(catalog, planners), weight: 4, rest: inPlan },
    { title: 'The rest of the plan', text: siblingsText(graph, task), weight: 1, rest: inPlan },
    { title: 'Context', text: contextText(task), weight: 3, rest: inPlan },
    {
      title: 'Constraints',
      text: constraintsText({ ...facts, edit: work.edit, worktree: order.worktree ? facts.folder : undefined }),
      weight: 4,
    },
    { title: 'The commit message', text: facts.commitGuide ?? '', weight: 1 },
    {
      title: 'What the project knows',
      text: facts.notes,
      weight: 2,
      rest: '`taskbus knowledge` searches the notes.',
    },
    { title: 'What earlier tasks produced', text: producedText(produced), weight: 2 },
    ...revisedSections(facts.revised),
    { title: 'Open findings', text: findingsText(findingsAround(graph, task)), weight: 1 },
    {
      title: 'The change so far',
      history: true,
      text: facts.diff ? fenced(facts.diff) : '',
      weight: 2,
      rest: 'Read the files themselves.',
    },
    {
      title: 'Earlier steps of this task',
      history: true,
      text: threadText(facts.thread) || (task.progress?.error ?? ''),
      weight: 5,
    },
    { title: 'Messages from the person', history: true, text: messagesText(messages), weight: 12 },
    { title: `This step: ${order.step}`, text: work.prompt ?? '', weight: 4 },
    { title: 'How to report', text: reportingText(reporting), weight: WHOLE },
  ];
}

function revisedSections(revised: Revised | undefined): BriefSection[] {
  if (!revised) return [];
  const lead =
    'Your task is what the person said after seeing this work, which is in your folder. Where the two differ, your task holds.';
  return [
    { title: 'The work that your task revises', text: `${lead}\n\n${revised.requests}`, weight: 4 },
    { title: 'What that work reported', text: revised.reports, weight: 2 },
    { title: 'How it went', text: revised.thread, weight: 1 },
    { title: 'What it changed', text: revised.diff, weight: 4, rest: 'Read the files themselves.' },
  ].map((section) => ({ ...section, history: true }));
}

function findingsText(findings: readonly Finding[]): string {
  const lead =
    "Fix none of these unless your task asks for it. Put the id of each one that no longer holds after your work in your result's `resolves`.";
  return findings.length > 0 ? `${lead}\n\n${bullets(findings.map(findingLine))}` : '';
}

/** The brief of a consultation: a role, one matter, and the answer to give. */
export function writeConsultationBrief(
  mode: Mode,
  matter: { title: string; text: string; weight?: number }[],
  reporting: Reporting,
): string {
  return fit(
    [
      { title: `Your role: ${mode.name}`, text: roleText(mode), weight: 2 },
      ...matter.map((section) => ({ weight: 2, ...section })),
      { title: 'How to report', text: reportingText({ ...reporting, mustPlan: mode.slug === PLANNER }), weight: WHOLE },
    ],
    LIMITS.briefBytes,
  );
}

/** Lists every rule that the coordinator enforces on the attempt, so that no refusal is a surprise. */
function constraintsText({ catalog, task, mode, edit, inPlace, conflicts, worktree }: Bounds): string {
  const { config } = catalog;
  const {
    files,
    must_not_modify: forbidden,
    verify,
    prove,
    may_remove_tests: mayRemove,
  } = task.delegation_details ?? {};
  const writes = writesProject(edit);
  const runs = confinedTo(mode, edit).shell;
  const rules = [
    conflicts.length > 0 &&
      `Other work has landed meanwhile, and these files now hold conflict markers: ${conflicts.join(', ')}. Resolve them first, keeping what both sides meant.`,
    worktree
      ? `Work only in this copy of the project, which is yours alone. Paths are relative to it: ${worktree}`
      : 'Your current folder is the project. Paths are relative to it.',
    edit.length === 0
      ? 'This step is read-only: change no file.'
      : !edit.includes('**') && `Write only files that match: ${edit.join(', ')}.`,
    writes && files?.length && `This task's change must stay within: ${files.join(', ')}.`,
    writes && forbidden?.length && `Do not modify: ${forbidden.join(', ')}.`,
    edit.length > 0 &&
      "Leave project_overview.json, other tasks' results, and the config, modes and flows in .state/ alone.",
    edit.length > 0 &&
      'Specifications, designs, reports and notes go in .state/specs/, .state/design/, .state/reports/ and .state/docs/.',
    (runs || writes) &&
      `Use git only to read: no commit, stash, checkout or reset.${inPlace ? ' The folder may hold work that is not yours, even in the files that you edit. Leave those lines as they are.' : writes ? ' Your change is committed for you.' : ''}`,
    ...commandRules(config, toList(verify), { writes, runs }),
    writes &&
      !writesOnlyDocs(catalog, { suggested_mode: mode.slug }) &&
      !mayRemove &&
      'The old tests also judge your code. Change, skip or remove one only where the task makes it wrong, and say why in your summary.',
    writes && (prove ?? config.prove) && 'Add or change tests so that they fail on the old code and pass on yours.',
    writes && 'Put no secret in a file.',
    limitsText(config, mode),
  ];
  return bullets(rules.filter((rule) => typeof rule === 'string'));
}

/** Says who runs the project's checks and the task's `verify`. A mode with no shell is asked to run neither. */
function commandRules(
  config: Config,
  verify: readonly string[],
  { writes, runs }: { writes: boolean; runs: boolean },
): (string | false)[] {
  const listed = (commands: readonly string[]): string => commands.map((command) => `\`${command}\``).join(', ');
  const checks = config.checks
    .filter(({ on_demand: onDemand, run }) => !onDemand && !verify.includes(run))
    .map(({ run }) => run);
  if (!runs)
    return [writes && verify.length > 0 && `You need run nothing. After you, the coordinator runs ${listed(verify)}.`];
  if (!writes) {
    const all = [...checks, ...verify];
    return [
      all.length > 0 &&
        `The coordinator runs these itself before a change lands: ${listed(all)}. Run only what your own work needs.`,
    ];
  }
  return [
    verify.length > 0 && `Before the task is Done, each of these must pass: ${listed(verify)}.`,
    checks.length > 0 &&
      `The coordinator runs the whole suite after you finish, and sends back what fails: ${listed(checks)}. So run only the tests nearest to your change.`,
  ];
}

function limitsText({ timeouts }: Config, { max_minutes: minutes, max_tokens: tokens }: Mode): string | undefined {
  const limits = [minutes && duration(Math.min(minutes * 60, timeouts.attempt_seconds)), tokens && `${tokens} tokens`];
  if (!limits.some(Boolean)) return undefined;
  return `You are stopped after ${limits.filter(Boolean).join(' or ')}. If that is not enough, report Failed before then, with what you have so far as your \`summary\` and the rest in \`remaining\`.`;
}
