import { execa } from 'execa';
import { type Demo, enterEnvironment, prepareDemo } from '../../demo/demo.ts';
import { MESSAGE, REVISION } from '../../demo/script.ts';
import type { Question } from '../../generated/formats.ts';
import { git } from '../../git/git.ts';
import { packageFile } from '../../platform/package-files.ts';
import { tell } from '../../project/edit/tell.ts';
import { run } from '../../project/run/run.ts';
import { findProject } from '../../store/layout.ts';
import type { Call } from '../command.ts';
import { INTERRUPTED } from '../interruption.ts';
import { indent, paint, print, printJson } from '../output.ts';
import { questionText } from '../views/question.ts';
import { displayed } from './run.ts';

/** Slow enough to follow by eye. Piped output has nobody to wait for. */
const WATCHED_PACE_MS = 450;
export const SCRIPTED = `Only the model's replies are scripted, from a server on this machine:
no key and no network are used, and the spend is notional.
The coordinator, the agents, their tools and the tests are real.`;

const BRANCH = 'durations';
const AFTER_THE_RUN = [['revise', REVISION.id, REVISION.text], ['pr', '--no-push'], ['verify']];

interface User {
  speak?(): Promise<unknown>;
}

/** With `--json` the demo ends after its first run, so that its events are those of one run. */
export async function demoCommand(call: Call): Promise<number> {
  const user: User = {};
  const paceMs = process.stdout.isTTY && !call.json ? WATCHED_PACE_MS : 0;
  const demo = await prepareDemo({ paceMs, onAtWork: async () => user.speak?.() });
  const { root, request, inGit } = demo;
  try {
    enterEnvironment(demo.env);
    if (call.json) printJson({ type: 'demo_started', root, request, scripted: true });
    else print([paint.dim(SCRIPTED), '', typed(['run', ...(inGit ? ['--branch', BRANCH] : []), request])]);
    let code = await runRequest(call, demo, user);
    for (const args of inGit && !call.json ? AFTER_THE_RUN : []) {
      if (code !== 0) break;
      print(['', typed(args)]);
      const command = [packageFile('dist', 'taskbus.cjs'), ...args];
      const options = { cwd: root, stdio: ['ignore', 'inherit', 'inherit'], reject: false } as const;
      code = (await execa(process.execPath, command, options)).exitCode ?? INTERRUPTED;
    }
    const log = inGit ? (await git(root, ['log', '--format=%h %s'])).split('\n') : [];
    if (call.json) printJson({ type: 'demo_ended', root, exit_code: code, log });
    else print(closingText(demo, log, code));
    return code;
  } finally {
    await demo.close();
  }
}

/** Plays the user: approves the plan, and sends one agent a message while it works. */
function runRequest(call: Call, { root, request, inGit }: Demo, user: User): Promise<number> {
  const layout = findProject(root);
  return displayed(call, true, async (display, signal) => {
    const ask = async (question: Question): Promise<string | undefined> => {
      const approves = question.kind === 'plan';
      display.sayWrapped(
        `\n${questionText(question)}${approves ? '\n  You would be asked here. The demo approves.\n' : ''}`,
      );
      return approves ? 'approve' : undefined;
    };
    user.speak = () => {
      display.sayWrapped(typed(['tell', MESSAGE.id, MESSAGE.text]));
      return tell(layout, MESSAGE.id, MESSAGE.text);
    };
    const where = inGit ? { branch: BRANCH } : { inPlace: true };
    return (await run(layout, { request, ...where, signal, ask, onEvent: display.take })).exit_code;
  });
}

function typed(args: readonly string[]): string {
  return paint.bold(`$ taskbus ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
}

function closingText({ root, inGit }: Demo, log: readonly string[], code: number): string[] {
  return [
    '',
    ...(inGit
      ? [paint.bold('$ git log --oneline'), indent(log.join('\n').replace(/^\w+/gm, paint.yellow))]
      : ['git was not found, so the work was done in place, one task at a time, and nothing was committed.']),
    '',
    ...(code === 0 ? [] : [paint.yellow('The demo did not reach its end.')]),
    `The project is in ${root}`,
    paint.dim('Try `taskbus requests` or `taskbus show 020` there.\nIn a project of your own: `taskbus init`.'),
  ];
}
