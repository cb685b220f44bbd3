import { headline } from '../../../base/text.ts';
import type { Evidence, Task } from '../../../generated/formats.ts';
import { titleOf } from '../../plan/definition.ts';
import { hasSubtaskPlan, RESET } from '../../plan/progress.ts';
import { evidenceLines, type Findings, judgeProof, MOST_NAMED_TESTS, proofOf, proofText } from '../../report/proof.ts';
import type { Landing } from '../../report/verdicts.ts';
import { mainFlow } from '../flow/position.ts';
import { proposeChildren } from '../flow/subtask-lifecycle.ts';
import { giveUp, makeDue, returnToWriter } from '../flow/transitions.ts';
import { closeMessages } from '../people/messages.ts';
import { ask, askAboutSharedFiles, halt, haltForSecret } from '../people/questions.ts';
import { note, report, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { failsAlike, noteSuccess, pauseFor } from './common-cause.ts';
import { escalate } from './escalation.ts';
import { dropFindings } from './findings.ts';
import { releaseNotes } from './notes.ts';
import { releasePass } from './verdicts.ts';

export function endLanding(tx: Transition, taskId: string, landing: Landing): void {
  const task = taskIn(tx, taskId);
  if (landing.kind === 'landed' || landing.kind === 'checked') noteSuccess(tx, { checked: true });
  switch (landing.kind) {
    case 'landed':
      update(tx, taskId, { commit: landing.commit ?? task.progress?.commit, no_changes: undefined });
      return finish(tx, task, landing);
    case 'empty':
      return takeEmptyChange(tx, task, landing);
    case 'checked':
      return askToLand(tx, task, landing);
    case 'refused':
      if (failsAlike(tx, taskId, landing.symptom, false)) return hold(tx, taskId, landing.reason);
      if (!hasModeStep(tx, task)) {
        note(tx, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
        return giveUp(tx, taskId, 'Failed', landing.reason);
      }
      returnToWriter(tx, taskId);
      return escalate(tx, taskId, { ...landing, symptom: undefined });
    case 'held':
      if (landing.fault) pauseFor(tx, landing.fault);
      else if (task.progress?.error !== headline(landing.reason, 500))
        report(tx, { type: 'notice', taskId, text: landing.reason });
      return hold(tx, taskId, landing.reason);
    case 'halted':
      note(tx, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
      return (landing.secret ? haltForSecret : landing.unsure ? askAboutSharedFiles : halt)(tx, taskId, landing);
  }
}

function hold(tx: Transition, taskId: string, reason: string): void {
  tx.state.held.add(taskId);
  update(tx, taskId, { stage: 'held', error: headline(reason, 500) });
}

function askToLand(tx: Transition, task: Task, landing: Extract<Landing, { kind: 'checked' }>): void {
  const { unjudged, diffStat, evidence } = landing;
  const proof = judgeProof(landing);
  const passed = proof.unproven || proof.excused ? 'is ready' : 'has passed its checks';
  const state = unjudged ? 'changes what the tests expect, and no second opinion could be had' : passed;
  const words = proofText(proof);
  const aside = words === undefined ? '' : ` (${words.replace(/\.$/, '')})`;
  const [question, approval] =
    diffStat === undefined
      ? [`is reported as Done${aside}. Accept that?`, 'Mark it Done, with no change.']
      : [`${state}${aside}. Land it?`, 'Land the change.'];
  update(tx, task.taskId, { moved_bar: unjudged?.id });
  ask(tx, task.taskId, {
    kind: 'change',
    question: `"${titleOf(task)}" ${question}`,
    options: [
      { label: 'approve', description: approval },
      { label: 'reject', description: 'Cancel the task. Or say in your own words what to change.' },
    ],
    free_text: true,
    details: [unjudged?.details, evidence && evidenceLines(evidence).join('\n'), diffStat].filter(Boolean).join('\n\n'),
  });
}

/** A coder that changed nothing is more often wrong than the task was already done, so it is sent back once. */
function takeEmptyChange(tx: Transition, task: Task, findings: Findings): void {
  const { taskId, progress } = task;
  const shouldHaveChanged = progress?.wrote && !progress.by_hand && !tx.state.graph.children.has(taskId);
  if (!shouldHaveChanged) return finish(tx, task, findings);
  if (progress.sent_back_empty || task.delegation_details?.may_change_nothing) {
    update(tx, taskId, { no_changes: true });
    return finish(tx, task, findings);
  }
  returnToWriter(tx, taskId);
  sendBackEmpty(tx, taskId, 'The result says Done, but no file changed.', 'Make the change.');
}

/** If the task comes back with nothing again, it is Done and unproven. */
export function sendBackEmpty(tx: Transition, taskId: string, reason: string, remedy: string): void {
  const details = `${remedy} If none is needed, report Done again and say why in the summary.`;
  note(tx, taskId, { kind: 'setback', attempt: taskIn(tx, taskId).progress?.attempts, text: reason, details });
  report(tx, { type: 'set_back', taskId, reason, next: 'asking once more' });
  makeDue(tx, taskId, { sent_back_empty: true });
}

function finish(tx: Transition, task: Task, latest: Findings): void {
  const { taskId, progress } = task;
  releaseNotes(tx, taskId);
  releasePass(tx, taskId);
  const findings = withEarlierLanding(task, latest);
  if (hasSubtaskPlan(task)) {
    const outside = progress?.outside && { saved: progress.outside.saved };
    update(tx, taskId, { ...RESET.landEarly, ...findings, outside });
    return proposeChildren(tx, taskId);
  }
  closeMessages(tx, taskId);
  dropFindings(tx, progress?.resolves);
  const { commit, no_changes: unchanged } = taskIn(tx, taskId).progress ?? {};
  const { graph } = tx.state;
  const subtasks = (graph.children.get(taskId) ?? []).flatMap((id) => graph.tasks.get(id) ?? []);
  // Proven subtasks do not vouch for a change that their parent made itself.
  const proof = judgeProof(
    findings,
    progress?.wrote && commit ? subtasks.filter((one) => proofOf(one).unproven) : subtasks,
  );
  const landed = unchanged ? 'no changes' : commit && `landed as ${commit.slice(0, 7)}`;
  const reason = [landed, proofText(proof)].filter(Boolean).join('; ') || undefined;
  if (progress?.validated) update(tx, taskId, {}, { validation_result: 'Validated' });

  const evidence = evidenceLines(findings.evidence);
  setStatus(
    tx,
    taskId,
    progress?.validated ? 'Validated' : 'Done',
    { ...RESET.finish, evidence: findings.evidence, unproven: proof.unproven },
    { reason, ...(evidence.length > 0 && { evidence }) },
  );
}

/** A change that landed ahead of the subtasks keeps its doubts. Every commit of the task keeps its changed tests. */
function withEarlierLanding({ progress }: Task, { evidence, unproven }: Findings): Findings & { evidence: Evidence } {
  const [earlier, later] = [progress?.evidence?.changed_tests, evidence?.changed_tests];
  const changed =
    earlier && later
      ? {
          ...(later.accepted_by === 'old_tests' ? earlier : later),
          files: [...new Set([...earlier.files, ...later.files])],
          tests: [...new Set([earlier.tests ?? [], later.tests ?? []].flat())].slice(0, MOST_NAMED_TESTS),
        }
      : (later ?? earlier);
  return {
    evidence: { commands: [], ...evidence, ...(changed && { changed_tests: changed }) },
    unproven: unproven ?? progress?.unproven,
  };
}

/** Whether the flow has an agent's step, which a refused change could go back to. */
export function hasModeStep(tx: Transition, task: Task): boolean {
  const flow = mainFlow(tx.state, task);
  return typeof flow !== 'string' && [...flow.steps.values()].some((step) => step.mode !== undefined);
}
