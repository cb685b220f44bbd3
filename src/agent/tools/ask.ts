import { execFile } from 'node:child_process';
import { packageFile } from '../../platform/package-files.ts';
import { timeoutMs } from '../attempt.ts';
import { defineTool } from './tool.ts';

/** Longer than the 45 s limit of `taskbus ask` itself. */
const MOST_SECONDS = 60;

export const ask = defineTool<{ question: string; long?: boolean }>({
  name: 'ask',
  description:
    "Has another agent answer a question from the plan, the artifacts, the code and the person's past decisions. " +
    'Use it for what a search or two would not tell you. The question must make sense alone.',
  properties: {
    question: { type: 'string', minLength: 1 },
    long: { type: 'boolean', description: 'It needs real research, which your task will wait for.' },
  },
  required: ['question'],
  async run({ question, long }, attempt) {
    const args = [packageFile('dist', 'taskbus.cjs'), 'ask', ...(long ? ['--long'] : []), '--', question];
    const env = { ...attempt.env, NO_COLOR: '1' };
    const options = { cwd: attempt.workspace, env, timeout: timeoutMs(attempt, MOST_SECONDS), windowsHide: true };
    attempt.emit({ type: 'busy', busy: true, reason: 'command' });
    try {
      return await new Promise((resolve) => {
        execFile(process.execPath, args, options, (_error, stdout, stderr) =>
          resolve(stdout ? { text: stdout.trim() } : { text: stderr.trim() || 'No answer came.', isError: true }),
        );
      });
    } finally {
      attempt.emit({ type: 'busy', busy: false, reason: 'command' });
    }
  },
});
