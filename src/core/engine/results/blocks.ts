import { headline } from '../../../base/text.ts';
import type { Result, Task } from '../../../generated/formats.ts';
import { writesProject } from '../../catalog/catalog.ts';
import { type Flow, labelKey } from '../../catalog/flow.ts';
import { HALTING_KINDS } from '../../report/result.ts';
import { currentStep, detourFlow, modeOf } from '../flow/position.ts';
import { startDetour } from '../flow/transitions.ts';
import { halt } from '../people/questions.ts';
import type { State } from '../state.ts';
import { progressIn, report, type Transition, taskIn, update } from '../transition.ts';
import { escalate } from './escalation.ts';

const MOST_DETOURS = 3;
const GO_ON = 'No other mode takes this up. State an assumption, and go on.';

/** Most blocks go to another mode, after which the step resumes. The `HALTING_KINDS` wait for the user. */
export function takeBlock(tx: Transition, taskId: string, result: Result, input?: string): void {
  const kind = result.blocked_on && labelKey(result.blocked_on.kind);
  const said = result.blocked_on?.detail ?? result.error_message ?? result.summary;
  update(tx, taskId, { blocked_by: result.blocked_on?.task });
  const halts = kind !== undefined && HALTING_KINDS.includes(kind);
  const to = halts ? undefined : routeOf(tx.state, taskIn(tx, taskId), kind, result);
  // A block that names no kind and no mode may be a halting one, and only the user can tell.
  if (halts || (to === undefined && kind === undefined && result.status === 'Blocked')) {
    const reason = result.questions?.join('\n') || said || 'The agent reported that it is blocked, and gave no reason.';
    const details = [...new Set([said, result.summary])].filter((text) => text && text !== reason).join('\n\n');
    const block = result.questions?.length ? (kind ?? 'decision') : said ? kind : undefined;
    return halt(tx, taskId, { reason, details: details || undefined }, block);
  }

  const { visits, detour } = progressIn(tx, taskId);
  const reason = `Blocked${kind ? ` on ${kind}` : ''}${said ? `: ${headline(said)}` : '.'}`;
  const count = (visits?.[`>${to}`] ?? 0) + 1;
  if (to === undefined || detour || count > MOST_DETOURS) {
    const details = [said, ...(result.questions ?? []), GO_ON].filter(Boolean).join('\n');
    return escalate(tx, taskId, { reason, details, input });
  }
  report(tx, { type: 'set_back', taskId, reason, next: `handing it to ${to}` });
  update(tx, taskId, { visits: { ...visits, [`>${to}`]: count } });
  startDetour(tx, taskId, to, 'blocked');
}

function routeOf(state: State, task: Task, kind: string | undefined, result: Result): string | undefined {
  const routes = Object.entries(state.settings.catalog.config.blocked);
  const candidates = [result.recommended_mode, routes.find(([key]) => labelKey(key) === kind)?.[1]];
  // A flow that has only read so far may have promised to change nothing.
  const mustNotWrite = currentStep(state, task)?.read_only && !task.progress?.wrote;
  return candidates.find((to) => {
    const flow = to === undefined ? undefined : detourFlow(state, to);
    return typeof flow === 'object' && !(mustNotWrite && mayWrite(state, task, flow));
  });
}

/** A check may run its `fix` command. */
function mayWrite(state: State, task: Task, flow: Flow): boolean {
  return [...flow.steps.values()].some(
    (step) =>
      (step.run ?? step.checks) !== undefined ||
      (!step.read_only && writesProject(modeOf(state, task, step)?.edit ?? [])),
  );
}
