import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { formatProblem } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { bullets } from '../../brief/fit.ts';
import { parseFile, parseYaml } from '../../catalog/catalog-file.ts';
import { formOf } from '../../formats/schema/form.ts';
import type { Proposal, UxSpec } from '../../generated/formats.ts';
import { schema } from '../../generated/schema-ux.ts';
import { validate } from '../../generated/validate-ux.js';
import {
  type BuiltInStep,
  byFirstWord,
  rejectedProposals,
  type StepCall,
  type StepResult,
} from '../../project/steps/step.ts';
import { scoreUx, type UxScore } from './ux-rules.ts';

const UX_SPEC = '.state/design/ux.yaml';
const FORMAT = { form: formOf(schema), validate };
const PASS_SCORE = 80;
const MOST_DRAFTS = 20;

interface Measure extends UxScore {
  passes: boolean;
  text: string;
}

/** The steps of the design-qa flow that need no model. */
export const design: BuiltInStep = byFirstWord({
  measure: measured(({ text, gaps }) => ({
    outcome: 'measured',
    summary: [text, bullets(gaps.map(({ gap, fix }) => `${gap} ${fix}`))].join('\n').trim(),
  })),
  drafts: measured(drafts),
  gate: measured(({ text, gaps, passes }) => ({
    outcome: passes ? 'passed' : 'below',
    summary: text,
    findings: passes ? [] : [text, ...gaps.slice(0, MOST_DRAFTS).map(({ gap }) => gap)].map(major),
  })),
});

function measured(judge: (measure: Measure, call: StepCall) => StepResult): BuiltInStep {
  return (call) => {
    const path = join(call.workspace, UX_SPEC);
    if (!existsSync(path)) return { outcome: 'unusable', summary: `There is no ${UX_SPEC} yet.` };
    const read = parseFile({ path, file: UX_SPEC }, (text) => parseYaml<UxSpec>(FORMAT, text, UX_SPEC));
    if (!read.ok) return { outcome: 'unusable', summary: read.problems.map(formatProblem).join('\n') };
    const scored = scoreUx(read.value.content);
    const { pass_score: pass = PASS_SCORE } = call.catalog.config.design;
    const parts = Object.entries(scored.parts).map(([part, score]) => `${part} ${score}`);
    const score = `The UX spec scores ${scored.score} of 100, and ${pass} passes (${parts.join(', ')}).`;
    // The score is a mean, in which many small virtues would hide a user who can get no further.
    const critical = scored.gaps.filter(({ breaks }) => breaks).length;
    const text = critical > 0 ? `${score} With ${plural(critical, 'critical gap')}, no score passes.` : score;
    return judge({ ...scored, passes: scored.score >= pass && critical === 0, text }, call);
  };
}

/** Proposes the rules' fixes together with those that the last mode gave as its questions. */
function drafts({ gaps, passes, text }: Measure, call: StepCall): StepResult {
  const byModel = call.thread.findLast(({ mode }) => mode !== undefined)?.questions ?? [];
  // While the spec does not pass, what was rejected may be just what it needs.
  const rejected = new Set(passes ? rejectedProposals(call.layout).map(({ question }) => question) : []);
  const fresh = (questions: string[]): string[] => [...new Set(questions)].filter((one) => !rejected.has(one));
  const byRule = fresh(gaps.map(({ gap, fix }) => `${gap} ${fix}`));
  const others = fresh(byModel.map((question) => question.trim()).filter((one) => one && !byRule.includes(one)));
  const offered = [...byRule.slice(0, MOST_DRAFTS), ...others.slice(0, MOST_DRAFTS)];
  const left = byRule.length + others.length - offered.length;
  return {
    outcome: 'drafted',
    summary: `Drafted ${plural(offered.length, 'change')}.${left > 0 ? ` ${left} more must wait for another round.` : ''}`,
    proposals: offered.map((question) =>
      draftOf(question, byRule.includes(question) ? 'a rule' : 'a model', text, call),
    ),
  };
}

function draftOf(question: string, finder: string, score: string, { overview, task }: StepCall): Proposal {
  // A subtask with the description of a finished one would count as finished.
  const earlier = overview.tasks.filter(
    ({ parentTaskId, description }) => parentTaskId === task.taskId && description?.startsWith(question),
  );
  const subtask = {
    taskId: 'TEMP:ux:',
    description: earlier.length > 0 ? `${question} (Try ${earlier.length + 1}.)` : question,
    suggested_mode: 'ux-specialist',
    tier: 'standard' as const,
    context: `Make this one change to ${UX_SPEC}, in the shape of what is there. Touch no other line.`,
    files: [UX_SPEC],
  };
  return { question, details: `Found by ${finder}. ${score}`, planned_subtasks: [subtask] };
}

function major(detail: string): { severity: 'major'; detail: string } {
  return { severity: 'major', detail };
}
