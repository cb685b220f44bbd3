import type { AgentCliName } from '../../core/catalog/catalog.ts';
import type { AgentCli } from './agent-cli.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

export const AGENT_CLIS: Record<AgentCliName, AgentCli> = { claude, codex, gemini, opencode };
