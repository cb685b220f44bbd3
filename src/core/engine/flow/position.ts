import type { Delegation, FlowDefinition, Task } from '../../../generated/formats.ts';
import { type Catalog, findMode, type Mode } from '../../catalog/catalog.ts';
import { compileFlow, type Flow, OWN_MODE, type Step } from '../../catalog/flow.ts';
import { delegationProblems } from '../../catalog/flow-problems.ts';
import { stepNameOf } from '../../plan/progress.ts';
import type { ModeWork } from '../events.ts';
import type { State } from '../state.ts';

const NOTHING_TO_DO: FlowDefinition = { steps: {} };

/** The flow that the task's own steps come from, or why it has none that can run. */
export function mainFlow(state: State, task: Task): Flow | string {
  const details = task.delegation_details ?? {};
  const [problem] = delegationProblems(details, state.settings.catalog);
  if (problem) return [problem.message, problem.remedy].filter(Boolean).join(' ');
  return compiled(state, details.flow ?? bareFlow(state, task, details), typeof details.flow === 'object');
}

/** The flow that the task is in now: a detour's, or its own. */
export function activeFlow(state: State, task: Task): Flow | string {
  const detour = task.progress?.detour;
  return detour ? detourFlow(state, detour.to) : mainFlow(state, task);
}

/** `to` names a flow or a mode. */
export function detourFlow(state: State, to: string): Flow | string {
  const { catalog } = state.settings;
  if (catalog.flows.has(to)) return compiled(state, to, false);
  const mode = findMode(catalog, to);
  return mode ? compiled(state, oneStep(mode.slug, mode.slug), false) : `There is no mode or flow named ${to}.`;
}

/** Undefined before the first step, or if the flow was edited and no longer has the step. */
export function currentStep(state: State, task: Task): Step | undefined {
  const flow = activeFlow(state, task);
  const name = stepNameOf(task);
  return typeof flow === 'string' || name === undefined ? undefined : flow.steps.get(name);
}

/** A name for a step that is unique across the task's own flow and its detours. */
export function positionOf(task: Task, step = stepNameOf(task) ?? ''): string {
  const detour = task.progress?.detour;
  return detour ? `>${detour.to}/${step}` : step;
}

export function modeOf(state: State, task: Task, step: Step, branch?: number): Mode | undefined {
  const { catalog } = state.settings;
  const named = branch === undefined ? (overrideAt(task, step)?.mode ?? step.mode) : step.parallel?.[branch];
  if (named === undefined) return undefined;
  return findMode(catalog, named === OWN_MODE ? ownMode(catalog, task) : named);
}

/** Who works on a step, with what model and what access. */
export function workOf(state: State, task: Task, step: Step, mode: Mode): ModeWork {
  const { catalog } = state.settings;
  const override = overrideAt(task, step);
  const details = task.delegation_details;
  // The task's tier applies to its own mode, and not to its reviewers.
  const taskTier = findMode(catalog, ownMode(catalog, task)) === mode ? details?.tier : undefined;
  return {
    kind: 'mode',
    mode: mode.slug,
    tier: override?.tier ?? step.tier ?? taskTier ?? mode.tier,
    runner: override?.runner ?? details?.runner ?? mode.runner ?? catalog.config.runner,
    edit: step.read_only || step.parallel ? [] : mode.edit,
    prompt: step.prompt,
    artifact: step.artifact,
    showEdits: step.show_edits,
  };
}

/** The branches of a parallel step that have neither finished nor started. */
export function branchesToStart({ progress }: Task, step: Step): number[] {
  return [...(step.parallel ?? []).keys()].filter(
    (branch) => progress?.branches?.[branch] === undefined && !progress?.running?.some((run) => run.branch === branch),
  );
}

function ownMode(catalog: Catalog, task: Task): string {
  return task.delegation_details?.suggested_mode ?? catalog.config.default_mode;
}

function overrideAt(task: Task, step: Step): NonNullable<Task['progress']>['override'] {
  const override = task.progress?.override;
  return override?.step === positionOf(task, step.name) ? override : undefined;
}

/** A parent that was added with its subtasks and names no mode has no work of its own. */
function bareFlow(state: State, task: Task, details: Delegation): FlowDefinition {
  const isContainer = details.suggested_mode === undefined && state.graph.children.has(task.taskId);
  return isContainer && task.progress?.attempts === undefined ? NOTHING_TO_DO : oneStep('work', OWN_MODE);
}

const oneStepFlows = new Map<string, FlowDefinition>();

function oneStep(name: string, mode: string): FlowDefinition {
  const flow = oneStepFlows.get(mode) ?? { steps: { [name]: { mode } } };
  oneStepFlows.set(mode, flow);
  return flow;
}

function compiled(state: State, source: string | FlowDefinition, inline: boolean): Flow | string {
  const { flows } = state.settings.catalog;
  let flow = state.flows.get(source);
  if (flow === undefined) {
    const definition = typeof source === 'string' ? flows.get(source) : source;
    flow = definition ? compileFlow(definition, flows, inline) : `There is no flow named ${source}.`;
    state.flows.set(source, flow);
  }
  return flow;
}
