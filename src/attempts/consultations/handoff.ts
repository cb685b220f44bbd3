import { bullets } from '../../brief/fit.ts';
import { HALTING_KINDS } from '../../core/report/result.ts';
import type { Usage } from '../../core/report/spend.ts';
import type { Result } from '../../generated/formats.ts';
import type { RunContext } from '../context.ts';
import { consultUnreported } from './consult.ts';

/**
 * Has the cheap model read a block that is explained in prose alone into `blocked_on` and `recommended_mode`.
 * If that fails the result stays as it is, and goes to the user.
 */
export async function readHandoff(
  context: RunContext,
  attemptId: string,
  result: Result,
  signal: AbortSignal,
): Promise<{ result: Result; usage: Usage[] }> {
  const prose = [result.summary, result.error_message, result.logs].filter(Boolean).join('\n\n');
  const isStructured = result.blocked_on ?? result.recommended_mode ?? result.questions?.[0];
  if (result.status !== 'Blocked' || isStructured || prose === '' || signal.aborted) return { result, usage: [] };

  const { config, modes } = context.catalog;
  const kinds = [...Object.keys(config.blocked), ...HALTING_KINDS];
  const offered = [...modes.values()].filter((mode) => !mode.internal);
  const asked = `Report with the status Done, \`"blocked_on": { "kind": "…", "detail": "…" }\` where the kind is one of ${kinds.join(', ')}, and \`recommended_mode\` if the text names who should go next.`;
  const consulted = await consultUnreported(context, {
    id: `${attemptId}-handoff`,
    step: 'handoff',
    outcomes: [],
    signal,
    matter: [
      { title: 'Read this handoff', text: prose },
      { title: 'What to say of it', text: asked },
      { title: 'The modes', text: bullets(offered.map(({ slug, description }) => `${slug}: ${description}`)) },
    ],
  });
  if ('failure' in consulted) return { result, usage: consulted.usage };
  return {
    result: { ...result, blocked_on: consulted.result.blocked_on, recommended_mode: consulted.result.recommended_mode },
    usage: consulted.usage,
  };
}
