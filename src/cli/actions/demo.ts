import { type Demo, enterEnvironment, prepareDemo } from '../../demo/demo.ts';
import type { Question } from '../../generated/formats.ts';
import { git } from '../../git/git.ts';
import { run } from '../../project/run/run.ts';
import { findProject } from '../../store/layout.ts';
import type { Call } from '../command.ts';
import { indent, paint, print, printJson } from '../output.ts';
import { questionText } from '../views/question.ts';
import { displayed } from './run.ts';

/** Slow enough to follow by eye. Piped output has nobody to wait for. */
const WATCHED_PACE_MS = 450;
export const SCRIPTED = `Only the model's replies are scripted, from a server on this machine:
no key and no network are used, and the spend is notional.
The coordinator, the agents, their tools and the tests are real.`;

export async function demoCommand(call: Call): Promise<number> {
  const demo = await prepareDemo({ paceMs: process.stdout.isTTY && !call.json ? WATCHED_PACE_MS : 0 });
  const { root, request } = demo;
  try {
    enterEnvironment(demo.env);
    if (call.json) printJson({ type: 'demo_started', root, request, scripted: true });
    else print([paint.dim(SCRIPTED), '', paint.bold(`$ taskbus run "${request}"`)]);
    const code = await displayed(call, true, async (display, signal) => {
      const ask = async (question: Question): Promise<string | undefined> => {
        const approves = question.kind === 'plan';
        display.sayWrapped(
          `\n${questionText(question)}${approves ? '\n  You would be asked here. The demo approves.\n' : ''}`,
        );
        return approves ? 'approve' : undefined;
      };
      const options = { request, inPlace: !demo.inGit, signal, ask, onEvent: display.take };
      return (await run(findProject(root), options)).exit_code;
    });
    const log = demo.inGit ? (await git(root, ['log', '--format=%h %s'])).split('\n') : [];
    if (call.json) printJson({ type: 'demo_ended', root, exit_code: code, log });
    else print(closingText(demo, log, code));
    return code;
  } finally {
    await demo.close();
  }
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
    paint.dim('Try `taskbus status --all` or `taskbus show 020` there.\nIn a project of your own: `taskbus init`.'),
  ];
}
