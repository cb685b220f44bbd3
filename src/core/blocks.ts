import type { Result } from '../generated/formats.ts';
import { labelKey } from './flow.ts';
import { climb } from './ladder.ts';
import { startDetour } from './moves.ts';
import { detourFlow } from './position.ts';
import { halt } from './questions.ts';
import { headline } from './text.ts';
import { progressIn, report, type Turn, update } from './turn.ts';

export const HALTING_KINDS: readonly string[] = ['environment', 'decision', 'unsafe'];
const MOST_DETOURS = 3;

/** "Blocked" is mostly routing: another mode does its part, and the step resumes. Three kinds wait for a person. */
export function takeBlock(turn: Turn, taskId: string, result: Result): void {
  const kind = result.blocked_on && labelKey(result.blocked_on.kind);
  const said = result.blocked_on?.detail ?? result.error_message ?? result.summary;
  const to = kind !== undefined && HALTING_KINDS.includes(kind) ? undefined : routeOf(turn, kind, result);
  if (to === undefined) {
    const reason = result.questions?.join('\n') || said || 'The agent reported that it is blocked, and gave no reason.';
    const details = [...new Set([said, result.summary])].filter((text) => text && text !== reason).join('\n\n');
    return halt(turn, taskId, { reason, details: details || undefined });
  }

  const { visits, detour } = progressIn(turn, taskId);
  const reason = `Blocked${kind ? ` on ${kind}` : ''}${said ? `: ${headline(said)}` : '.'}`;
  const count = (visits?.[`>${to}`] ?? 0) + 1;
  if (detour || count > MOST_DETOURS) return climb(turn, taskId, { reason, details: said });
  report(turn, { type: 'set_back', taskId, reason, next: `handing it to ${to}` });
  update(turn, taskId, { visits: { ...visits, [`>${to}`]: count } });
  startDetour(turn, taskId, to, 'blocked');
}

function routeOf(turn: Turn, kind: string | undefined, result: Result): string | undefined {
  const routes = Object.entries(turn.state.settings.catalog.config.blocked);
  const candidates = [result.recommended_mode, routes.find(([key]) => labelKey(key) === kind)?.[1]];
  return candidates.find((to) => to !== undefined && typeof detourFlow(turn.state, to) !== 'string');
}
