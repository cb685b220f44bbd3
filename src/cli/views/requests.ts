import { headline, plural, shellWord, someOf } from '../../base/text.ts';
import { proofText } from '../../core/report/proof.ts';
import { dollars } from '../../core/report/spend.ts';
import type { RequestLine } from '../../project/read/requests.ts';
import { mark, paint, statusLabel } from '../output.ts';

export function requestsText({ requests, more }: { requests: RequestLine[]; more: number }): string[] {
  if (requests.length === 0) return ['There is no request yet. Ask for something: taskbus run "…"'];
  return [
    ...(more > 0 ? [paint.dim(`${more} earlier: taskbus requests --all`)] : []),
    ...requests.flatMap(requestRows),
  ];
}

export function requestRows({
  id,
  request,
  state,
  closed,
  total,
  commits,
  spend,
  unproven,
  revises,
  archived,
}: RequestLine): string[] {
  const hasTask = state !== 'Waiting' && state !== 'Unclear';
  const label = hasTask
    ? statusLabel(state, 11)
    : `${mark(state === 'Waiting' ? 'Pending' : 'Blocked')} ${state.padEnd(11)}`;
  const facts = [
    state === 'Waiting' && `taskbus run takes it up, and taskbus cancel ${shellWord(id)} withdraws it`,
    state === 'Unclear' && 'taskbus inbox has its question',
    revises !== undefined && `revises ${revises}`,
    closed < total && `${closed} of ${plural(total, 'subtask')} finished`,
    commits.length > 0 &&
      someOf(
        commits.map((commit) => commit.slice(0, 7)),
        5,
      ),
    (spend.cost_usd > 0 || spend.unknown_cost || spend.notional_usd !== undefined) && dollars(spend),
    archived && 'archived',
  ].filter(Boolean);
  const doubt = proofText({ unproven });
  return [
    `${label}  ${id}  ${headline(request, 70)}`,
    ...(facts.length > 0 ? [`    ${paint.dim(facts.join(' · '))}`] : []),
    ...(doubt ? [`    ${paint.yellow(doubt)}`] : []),
  ];
}
