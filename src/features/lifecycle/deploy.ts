import { fenced } from '../../brief/fit.ts';
import { maskSecrets } from '../../checks/secrets.ts';
import { readAnswer } from '../../core/question/question.ts';
import { runShell } from '../../platform/shell.ts';
import { type BuiltInStep, byFirstWord, type StepCall, type StepResult } from '../../project/steps/step.ts';

const OUTPUT_CHARACTERS = 4000;
const SKIPPED = 'Nothing was deployed: the config has no deploy.run.';
const APPROVAL = { id: '', kind: 'step' as const, question: '', options: [{ label: 'approve' }] };

/** Shows the config's deploy commands, and runs them once the user has approved what was shown. */
export const deploy: BuiltInStep = byFirstWord({ offer, run });

function offer({ catalog }: StepCall): StepResult {
  const { run: command, smoke } = catalog.config.deploy;
  if (command === undefined)
    return { outcome: 'skipped', summary: SKIPPED, findings: [{ severity: 'minor', detail: SKIPPED }] };
  const test = smoke === undefined ? 'The config has no deploy.smoke, so nothing tests it.' : `Smoke test: ${smoke}`;
  return { outcome: 'configured', summary: `Deploy: ${command}\n${test}` };
}

async function run(call: StepCall): Promise<StepResult> {
  if (!isApproved(call))
    return { outcome: 'unapproved', summary: 'Nothing was run: these commands have not just been approved.' };
  const { deploy: commands, timeouts } = call.catalog.config;
  const stages = [
    { name: 'deploy', command: commands.run, timeoutSeconds: timeouts.attempt_seconds },
    { name: 'smoke test', command: commands.smoke, timeoutSeconds: timeouts.check_seconds },
  ];
  for (const { name, command, timeoutSeconds } of stages) {
    if (command === undefined) continue;
    const ran = await runShell(command, { cwd: call.workspace, timeoutSeconds, mostCharacters: OUTPUT_CHARACTERS });
    if (ran.exitCode === 0) continue;
    const detail = ran.timedOut ? `The ${name} ran past ${timeoutSeconds} s.` : `The ${name} failed.`;
    const output = ran.output.trim() && fenced(await maskSecrets(ran.output));
    return { outcome: 'failed', summary: `${detail}\n${output}`.trim(), findings: [{ severity: 'major', detail }] };
  }
  const tested = commands.smoke === undefined ? 'with no smoke test' : 'and the smoke test passed';
  return { outcome: 'deployed', summary: `Deployed, ${tested}.` };
}

/** An approval covers one try at exactly the commands shown. An edit or an interruption cancels it. */
function isApproved(call: StepCall): boolean {
  const [shown, answer] = call.thread.slice(-2);
  const offered = offer(call);
  const wasShown = offered.outcome === 'configured' && shown?.mode === undefined && shown?.text === offered.summary;
  return wasShown && answer?.kind === 'answer' && readAnswer(APPROVAL, answer.text)?.choice !== undefined;
}
