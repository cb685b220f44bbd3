import { join } from 'node:path';
import { LIMITS } from '../../base/limits.ts';
import { headline, plural } from '../../base/text.ts';
import { bullets } from '../../brief/fit.ts';
import { findMode } from '../../core/catalog/catalog.ts';
import { fileStem } from '../../core/plan/ids.ts';
import type { Finding, PlannedSubtask, Proposal } from '../../generated/formats.ts';
import { discard, writeDurably } from '../../platform/files.ts';
import { type BuiltInStep, rejectedProposals, type StepCall } from '../../project/steps/step.ts';
import { auditFacts, factsText } from './facts.ts';

const ITEMS_IN_THE_BRIEF = 15;
const ITEMS_IN_THE_FILE = 1000;
/** Fixing these kinds removes nothing that the user wrote. The user decides on any other kind, however small. */
const SAFE_TO_FIX = ['missing', 'behaviour', 'behavior', 'api', 'schema', 'untested'];

/** Gathers the facts for the auditor. A brief has room for only the first few, so all of them go into a file too. */
export const gather: BuiltInStep = async (call) => {
  const facts = await auditFacts({ ...call, config: call.catalog.config });
  const leads = facts.unplanned_files.length + facts.unplanned_dependencies.length;
  if (facts.finished.length + leads === 0)
    return {
      outcome: 'nothing',
      summary: 'No task is finished and no code has changed, so there is nothing to audit.',
    };
  const path = reportPath(call);
  writeDurably(join(call.workspace, path), `${factsText(facts, ITEMS_IN_THE_FILE)}\n`);
  const head = `${plural(facts.finished.length, 'finished task')}, and ${plural(leads, 'change')} that no task explains.`;
  return {
    outcome: 'gathered',
    summary: [head, ...facts.notes, '', `All the facts are in ${path}.`, '', factsText(facts, ITEMS_IN_THE_BRIEF)].join(
      '\n',
    ),
    output_references: [path],
  };
};

/** Turns the auditor's findings into fix tasks and choices. The report takes the place of the facts. */
export const sort: BuiltInStep = (call) => {
  const { findings = [], summary = '' } = call.lastResult;
  const dismissed = new Set(rejectedProposals(call.layout).map(({ question }) => question));
  const distinct = new Map(findings.map((finding) => [finding.detail.trim(), finding]));
  const drift = [...distinct.values()]
    .filter((finding) => finding.detail.trim() !== '' && !dismissed.has(questionOf(finding)))
    .slice(0, LIMITS.subtasks);
  const path = reportPath(call);
  if (drift.length === 0) {
    discard(join(call.workspace, path));
    return { outcome: 'none', summary: `The audit found no drift.\n${summary}`.trim() };
  }
  const lines = drift.map(
    ({ severity, kind, detail }) => `**${[severity, kind].filter(Boolean).join(', ')}:** ${detail}`,
  );
  writeDurably(join(call.workspace, path), `${['# Audit', summary, bullets(lines)].filter(Boolean).join('\n\n')}\n`);
  const small = drift.filter((finding) => finding.severity === 'minor' && SAFE_TO_FIX.includes(kindOf(finding)));
  const large = drift.filter((finding) => !small.includes(finding));
  return {
    outcome: 'drift',
    summary: `The audit found ${plural(drift.length, 'difference')}: ${small.length} to fix, and ${large.length} for you to decide. See ${path}.`,
    output_references: [path],
    planned_subtasks: small.map((finding, index) => ({
      ...codeTask(call, finding),
      taskId: `TEMP${index}:fix:${headline(finding.detail)}`,
    })),
    proposals: large.map((finding) => choiceOn(call, finding)),
  };
};

function choiceOn(call: StepCall, finding: Finding): Proposal {
  const { detail } = finding;
  const accept = `Record in the specs that the code is as it should be, and amend any that say otherwise.`;
  const meet = `The user wants the plan and the code to meet. Settle what should hold, and record it in the specs.`;
  const settling = { ...planTask(finding, meet), taskId: `TEMP:design:${headline(detail)}` };
  const following = codeTask(call, finding, 'Make the code match what the specs now say of this difference.');
  return {
    question: questionOf(finding),
    details: detail.trim() === headline(detail) ? undefined : detail,
    options: [
      { label: 'code', description: 'Change the code to match the plan.', planned_subtasks: [codeTask(call, finding)] },
      {
        label: 'plan',
        description: 'Keep the code, and change the specs to match it.',
        planned_subtasks: [planTask(finding, accept)],
      },
      {
        label: 'both',
        description: 'Settle a middle way in the specs, then change the code to match.',
        planned_subtasks: [settling, { ...following, dependencies: [settling.taskId] }],
      },
      { label: 'reject', description: 'Leave it, and do not ask again.' },
    ],
  };
}

function codeTask({ catalog }: StepCall, finding: Finding, order = 'Make the code match the plan.'): PlannedSubtask {
  const isUntested = kindOf(finding) === 'untested';
  return {
    taskId: `TEMP:fix:${headline(finding.detail)}`,
    description: `Fix this drift: ${finding.detail}`,
    context: `An audit found that the code and the plan differ. ${order}`,
    acceptance_criteria: isUntested ? 'A test shows the criterion to be met.' : 'The difference is gone.',
    suggested_mode: (isUntested && findMode(catalog, 'test-author')?.slug) || catalog.config.default_mode,
    flow: 'validated',
    priority: priorityOf(finding),
  };
}

function planTask(finding: Finding, order: string): PlannedSubtask {
  return {
    taskId: `TEMP:design:${headline(finding.detail)}`,
    description: `Amend the plan for this: ${finding.detail}`,
    context: `${order} Name each task, file and dependency concerned, so that the next audit finds it. Plan no subtasks.`,
    suggested_mode: 'solution-architect',
    priority: priorityOf(finding),
  };
}

function questionOf({ detail }: Finding): string {
  return `${headline(detail).replace(/(?<![.!?…])$/, '.')} Which should change: the code, the plan or both?`;
}

function kindOf({ kind = '' }: Finding): string {
  return kind.trim().toLowerCase();
}

function priorityOf({ severity }: Finding): PlannedSubtask['priority'] {
  return severity === 'critical' ? 'P2' : 'P3';
}

function reportPath({ task }: StepCall): string {
  return `.state/reports/${fileStem(task.taskId)}.md`;
}
