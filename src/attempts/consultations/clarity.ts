import { digestOf } from '../../base/digest.ts';
import { confidenceOf } from '../../core/report/result.ts';
import type { Consulter } from '../context.ts';
import { consult, forgetConsultation } from './consult.ts';

/** A reply that scores `under` this gets at `most` that many follow-up questions. */
const FOLLOW_UPS = [
  { under: 70, most: 3 },
  { under: 85, most: 1 },
];
const ASKED = `A person has replied to an agent's question. Could the agent act on the reply without guessing? Judge that alone, and not whether the reply is wise or long.
Give \`confidence\` as a number from 0 (no use) to 100 (quite clear). If it is under 85, put the one short question that would help most in \`questions\`.`;

export interface Reply {
  taskId?: string;
  question: string;
  /** With the follow-ups so far, and their answers. */
  text: string;
  followUps: number;
}

/** What to ask next, if the reply is too unclear. A reply that cannot be scored is accepted. */
export async function followUpOn(context: Consulter, reply: Reply, signal: AbortSignal): Promise<string | undefined> {
  const open = FOLLOW_UPS.filter(({ most }) => reply.followUps < most);
  if (open.length === 0) return undefined;
  const id = `clarity-${digestOf(reply)}`;
  const consulted = await consult(context, {
    id,
    step: 'clarity',
    taskId: reply.taskId,
    outcomes: [],
    signal,
    matter: [
      { title: 'Score a reply', text: ASKED },
      { title: 'The question', text: reply.question },
      { title: 'The reply', text: reply.text },
    ],
  });
  forgetConsultation(context, id);
  if (!('result' in consulted)) return undefined;
  const score = confidenceOf(consulted.result.confidence);
  if (score === undefined || !open.some(({ under }) => score < under)) return undefined;
  return consulted.result.questions?.[0]?.trim() || 'Could you say more exactly what you mean?';
}
