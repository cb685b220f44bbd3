import type { InitializeResponse } from '@agentclientprotocol/sdk';
import { type Diagnosis, fine } from '../../base/diagnosis.ts';
import { messageOf } from '../../base/problem.ts';
import { headline } from '../../base/text.ts';
import type { AcpAgent } from '../../catalog/acp-agents.ts';
import { AgentConnection, stopForAgent } from './connection.ts';
import { chooseModel, newSession } from './session.ts';

const PROBE_SECONDS = 60;

/** Starts the agent, opens a session and chooses each tier's model, for `doctor`. No model is called. */
export async function probe(agent: AcpAgent, seconds = PROBE_SECONDS): Promise<Diagnosis[]> {
  const { name, title, acp, models = {} } = agent;
  const connection = new AgentConnection(agent, {});
  const found: Diagnosis[] = [];
  const open = async ({ agentInfo, agentCapabilities: can }: InitializeResponse): Promise<void> => {
    const program = [agentInfo?.title ?? agentInfo?.name ?? title, agentInfo?.version].filter(Boolean).join(' ');
    found.push(fine('runner', `${name}: ${headline(program)} at ${acp[0]}, over ACP.`));
    if (!can?.loadSession && !can?.sessionCapabilities?.resume) {
      const text = `${title} cannot resume a session, so each retry and revision starts from the brief.`;
      found.push({ topic: 'runner', state: 'warning', text });
    }
    const session = await newSession(connection);
    found.push(fine('key', `${title} opens a session.`));
    for (const model of new Set(Object.values(models))) await chooseModel(connection, session, model);
  };
  try {
    await connection.start(open, seconds);
  } catch (error) {
    const [text = '', remedy] = (
      stopForAgent(agent, error)?.detail ?? `${title} opens no session: ${headline(messageOf(error), 300)}`
    ).split('\n');
    found.push({ topic: 'runner', state: 'error', text, remedy });
  }
  await connection.close();
  return found;
}
