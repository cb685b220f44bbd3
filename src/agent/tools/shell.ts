import { apiKeys, withoutCredentials } from '../../platform/api-keys.ts';
import { BoundedOutput } from '../../platform/bounded-output.ts';
import { type SandboxedCommand, sandboxed, sandboxNote } from '../../platform/sandbox.ts';
import { AGENT_SHELL, agentShellProgram } from '../../platform/system.ts';
import { runTethered } from '../../platform/tethered.ts';
import { type Attempt, timeoutMs } from '../attempt.ts';
import { defineTool, OUTPUT_CHARACTERS } from './tool.ts';

const DEFAULT_SECONDS = 300;
const MOST_SECONDS = 1800;
const ROOM_FOR_NOTES = 500;
const UNATTENDED = { GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'true', GIT_PAGER: 'cat', PAGER: 'cat' };

export const shell = defineTool<{ command: string; timeout_seconds?: number }>({
  name: 'shell',
  description:
    `Runs a ${AGENT_SHELL} command in the project's folder, with no input. ` +
    'Each call has a new shell, and ends whatever it left in the background: start a server and use it in one call.',
  properties: {
    command: { type: 'string', minLength: 1 },
    timeout_seconds: { type: 'number', exclusiveMinimum: 0, description: `By default ${DEFAULT_SECONDS}.` },
  },
  required: ['command'],
  async run({ command, timeout_seconds = DEFAULT_SECONDS }, attempt) {
    const { TASKBUS_RESULT: _, ...inherited } = withoutCredentials(attempt.env);
    const { file, args, env, cleanUp } = await programFor(command, attempt);
    const timeout = timeoutMs(attempt, Math.min(timeout_seconds, MOST_SECONDS));
    attempt.emit({ type: 'busy', busy: true, reason: 'command' });
    try {
      const options = { cwd: attempt.workspace, env: { ...inherited, ...UNATTENDED, ...env }, timeout };
      const output = new BoundedOutput(OUTPUT_CHARACTERS - ROOM_FOR_NOTES);
      const exit = await runTethered(file, args, { ...options, onOutput: (chunk) => output.add(chunk) });
      const text = output.text(apiKeys(attempt.env)).trimEnd();
      if (exit === 0) return { text };
      const ending = exit === 'timeout' ? `[Ended after ${timeout / 1000} s, its time limit.]` : `[Exit: ${exit}]`;
      const note = attempt.job.sandbox && sandboxNote(text);
      return { text: [text, note, ending].filter(Boolean).join('\n'), isError: true };
    } finally {
      attempt.emit({ type: 'busy', busy: false, reason: 'command' });
      await cleanUp();
    }
  },
});

async function programFor(command: string, { job, workspace }: Attempt): Promise<SandboxedCommand> {
  if (job.sandbox) return sandboxed(command, { workspace, ...job.sandbox });
  return { ...agentShellProgram(command), env: {}, cleanUp: async () => {} };
}
