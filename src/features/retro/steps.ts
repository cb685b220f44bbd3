import { digestOf } from '../../base/digest.ts';
import { messageOf } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { bullets } from '../../brief/fit.ts';
import { modesUsed } from '../../core/catalog/flow.ts';
import { isClosed } from '../../core/plan/statuses.ts';
import { isAnswered } from '../../core/question/question.ts';
import type { Adjustment, FileChange, Question, QuestionOption } from '../../generated/formats.ts';
import type { BuiltInStep, StepCall } from '../../project/steps/step.ts';
import { notify } from '../../questions/notify.ts';
import { propose as proposeChange } from '../../questions/proposals.ts';
import { makeFileChanges } from '../../store/file-changes.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { amendQuestion, writeQuestion } from '../../store/question-files.ts';
import { adjustmentText, changeFor, checkedAdjustment, rollbackFor, subjectOf } from './adjust.ts';
import {
  type Pattern,
  patternText,
  retrospect,
  sameSubject,
  type TrialStatus,
  tallyText,
  trialText,
  triedChanges,
} from './retrospect.ts';

/** Keeps or rolls back each change whose trial is over, and sets out the patterns for the next step. */
export const look: BuiltInStep = ({ layout, catalog, overview }) => {
  const { trials, patterns } = retrospect(layout, catalog, overview);
  const verdicts = trials.map((status) => conclude(layout, status));
  refreshOpenProposals(layout);
  const found = `${patterns.length > 0 ? `Found ${plural(patterns.length, 'pattern')}` : 'Found no new pattern'} in the journal.`;
  return {
    outcome: patterns.length > 0 ? 'patterns' : 'nothing',
    summary: [[...verdicts, found].join('\n'), ...patterns.map((pattern) => patternText(catalog, pattern))].join(
      '\n\n',
    ),
  };
};

/** Checks the adjustments that the mode gave, and proposes each, or makes it where the config allows. */
export const propose: BuiltInStep = async (call) => {
  const { layout, catalog, overview, lastResult } = call;
  const { adjustments = [], summary = '' } = lastResult;
  if (adjustments.length === 0) return { outcome: 'nothing', summary: `No change is proposed. ${summary}`.trim() };
  let { patterns } = retrospect(layout, catalog, overview);
  const said: string[] = [];
  const faults: string[] = [];
  for (const given of adjustments) {
    const pattern = patterns.find(({ name }) => name === given.pattern);
    try {
      // A second change to one subject is dropped, and a step that is run again after a crash finds its own.
      const isMade = triedChanges(layout).some(
        ({ trial }) => sameSubject(trial.adjustment.pattern, given.pattern) && !trial.verdict,
      );
      if (!pattern && isMade) continue;
      if (!pattern) throw new Error('That is none of the patterns above.');
      said.push(await offer(call, checkedAdjustment(catalog, given), pattern));
      patterns = patterns.filter(({ name }) => !sameSubject(name, pattern.name));
    } catch (error) {
      faults.push(`The ${given.set} for ${given.pattern} was not taken. ${messageOf(error)}`);
    }
  }
  return {
    outcome: said.length === 0 && faults.length > 0 ? 'unusable' : 'proposed',
    summary: [...said, ...faults].join('\n') || 'Each has a change proposed or on trial already.',
  };
};

function conclude(layout: Layout, status: TrialStatus): string {
  const { questionId, trial, verdict } = status;
  const text = trialText(status);
  if (verdict === 'waiting') return text;
  try {
    if (verdict === 'rolled back') makeFileChanges(layout, [rollbackFor(layout, trial)]);
  } catch (error) {
    return `Take this back by hand, since it has not helped: ${adjustmentText(trial.adjustment)}. ${messageOf(error)}`;
  }
  amendQuestion(layout, questionId, { trial: { ...trial, verdict, judged_at: new Date().toISOString() } });
  journalCommand(layout, [{ type: 'notice', text }]);
  return text;
}

/** A proposal carries the whole file, so any other edit to that file makes it impossible to approve until it is refreshed. */
function refreshOpenProposals(layout: Layout): void {
  for (const question of triedChanges(layout).filter((one) => !one.closed && !isAnswered(one))) {
    const { adjustment } = question.trial;
    try {
      const { file, was } = changeFor(layout, adjustment);
      if (digestOf(optionsFor(file)) !== digestOf(question.options))
        amendQuestion(layout, question.id, { options: optionsFor(file), trial: { adjustment, ...(was && { was }) } });
    } catch (error) {
      amendQuestion(layout, question.id, { closed: `${new Date().toISOString()}: ${messageOf(error)}` });
    }
  }
}

async function offer(call: StepCall, adjustment: Adjustment, pattern: Pattern): Promise<string> {
  const { layout, catalog } = call;
  const { auto, hours, attempts } = catalog.config.retro;
  const { file, was } = changeFor(layout, adjustment);
  const change = adjustmentText(adjustment);
  const isMadeNow = auto && !touchesUrgentWork(call, adjustment);
  const rival = triedChanges(layout).find(
    ({ closed, options }) => !closed && options?.[0]?.change?.write_files?.[0]?.path === file.path,
  );
  if (rival) return `Waits until ${rival.id} is settled, which writes the same file: ${change}.`;
  const { question, isNew } = proposeChange(
    layout,
    {
      source: 'retro',
      matter: [subjectOf(pattern.name), adjustment.set, adjustment.to],
      priority: 'P4',
      question: `${change}?`,
      details: [
        [`Lately ${tallyText(pattern.name, pattern)}.`, adjustment.why].join(' ').trim(),
        bullets(pattern.examples),
        `The first retro after ${plural(hours, 'hour')} and ${attempts} more of them rolls it back, unless it has helped.`,
      ].join('\n'),
      options: optionsFor(file),
    },
    true,
  );
  if (!isNew) throw new Error('It has been proposed before.');
  const asked: Question = { ...question, trial: { adjustment, ...(was && { was }) } };
  if (isMadeNow) {
    // The record is written first, because a change with no record would never be judged.
    writeQuestion(layout, { ...asked, answer: 'approve', closed: `${new Date().toISOString()}: retro.auto allows it` });
    makeFileChanges(layout, [file]);
    journalCommand(layout, [{ type: 'notice', text: `Made, as retro.auto allows: ${change}.` }]);
    return `Made, and on trial from the next run: ${change}.`;
  }
  writeQuestion(layout, asked);
  journalCommand(layout, [{ type: 'question_asked', question: { ...asked, options: undefined } }]);
  if (catalog.config.notify) await notify(layout, catalog.config.notify, 'question', asked.question);
  return `Proposed as ${asked.id}${auto ? ', since it touches P1 work' : ''}: ${change}.`;
}

function touchesUrgentWork({ catalog, overview }: StepCall, { pattern }: Adjustment): boolean {
  const { isRoute, name } = subjectOf(pattern);
  const { mode, flow } = catalog.config.routes[name] ?? {};
  const touched = isRoute ? modesUsed(catalog, { suggested_mode: mode, flow }) : [name];
  return overview.tasks.some(
    (task) =>
      task.priority === 'P1' &&
      !isClosed(task) &&
      modesUsed(catalog, task.delegation_details).some((slug) => touched.includes(slug)),
  );
}

function optionsFor(file: FileChange): QuestionOption[] {
  return [
    { label: 'approve', description: 'Try it, from the next run on.', change: { write_files: [file] } },
    { label: 'reject', description: 'Change nothing.' },
  ];
}
