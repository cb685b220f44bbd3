import { didYouMean, type ValuePath, type ValueProblem } from '../base/problem.ts';
import { periodMs } from '../base/text.ts';
import { type Catalog, type Config, findMode, isAgentCli } from '../core/catalog/catalog.ts';
import type { Tier } from '../generated/formats.ts';
import { acpAgentNamed } from './acp-agents.ts';
import { DEFAULT_CONFIG } from './defaults.ts';
import { ANTHROPIC, keyVariableOf, READY_PROVIDERS } from './providers.ts';
import { addressOf, URL_FORM } from './redis-address.ts';
import { runnerNames } from './runner-names.ts';

/** Reports runners and providers that the config names but does not define, or defines wrongly. */
export function runnerProblems(config: Config): ValueProblem[] {
  const runners = runnerNames(config);
  const check = (name: string | undefined, ...path: string[]): ValueProblem[] => {
    if (name === undefined || runners.includes(name)) return [];
    if (!providerNames(config).includes(name))
      return [unknown('runner', name, path, runners, 'Define it under runners, or use')];
    const remedy = `Write "provider: ${name}" instead, and the built-in agent will use it.`;
    return [{ path, message: `${name} is a provider of models, and not a runner.`, remedy }];
  };
  return [
    ...check(config.runner, 'runner'),
    ...check(config.fallback, 'fallback'),
    ...Object.entries(config.modes).flatMap(([mode, { runner }]) => check(runner, 'modes', mode, 'runner')),
    ...definitionProblems(config),
    ...workersProblems(config),
    ...providerProblems(config),
  ];
}

function* definitionProblems(config: Config): Iterable<ValueProblem> {
  for (const [name, { command, acp, models, subscription }] of Object.entries(config.runners)) {
    const path = ['runners', name];
    if (command === undefined) {
      if (acpAgentNamed(config, name)) continue;
      const remedy = isAgentCli(name)
        ? `Move its settings to agent_clis.${name}.`
        : 'Give it a "command", or "acp" if its program speaks the Agent Client Protocol.';
      yield { path, message: `The runner ${name} names no program.`, remedy };
    } else if (acp) {
      yield { path, message: `The runner ${name} has both "command" and "acp".`, remedy: 'Remove one of them.' };
    } else if (models || subscription !== undefined) {
      const key = models ? 'models' : 'subscription';
      const remedy = 'Remove it, or write "acp" for "command" if the program speaks the Agent Client Protocol.';
      yield { path: [...path, key], message: `A runner with a "command" has no use for "${key}".`, remedy };
    }
  }
}

function providerNames({ providers }: Config): string[] {
  return [...new Set([...READY_PROVIDERS, ...Object.keys(providers)])];
}

function* providerProblems(config: Config): Iterable<ValueProblem> {
  const { provider, providers, models } = config;
  const known = providerNames(config);
  for (const tier of Object.keys(provider) as Tier[]) {
    const name = provider[tier];
    if (!known.includes(name)) {
      // One name may stand for all three tiers, and is reported once.
      return yield unknown('provider', name, ['provider', tier], known, 'Define it under providers, or use');
    }
    if (name !== ANTHROPIC.name && READY_PROVIDERS.includes(name) && models[tier] === DEFAULT_CONFIG.models[tier]) {
      const message = `The ${tier} tier has the provider ${name}, and no model of its own.`;
      yield { path: ['provider', tier], message, remedy: `Set models.${tier} to a model that ${name} serves.` };
    }
  }
  for (const [name, { url }] of Object.entries(providers)) {
    if (url === undefined && READY_PROVIDERS.includes(name)) continue;
    const path = ['providers', name, 'url'];
    const address = /^https?:\/\//.test(url ?? '') && URL.canParse(url ?? '') ? new URL(url ?? '') : undefined;
    if (!address)
      yield {
        path,
        message: `The provider ${name} has no valid url.`,
        remedy: 'Write one such as http://127.0.0.1:8080/v1.',
      };
    else if (address.username || address.password)
      yield { path, message: 'A key does not belong in the config.', remedy: `Move it to ${keyVariableOf(name)}.` };
  }
}

/** These messages never quote the URL, which may hold a password. */
function workersProblems({ workers: { redis, remote, checks } }: Config): ValueProblem[] {
  const problemAt = (key: string, message: string, remedy: string): ValueProblem[] => [
    { path: ['workers', key], message, remedy },
  ];
  const address = redis === undefined ? undefined : addressOf(redis);
  if (redis !== undefined && !address) return problemAt('redis', 'This is not the URL of a Redis server.', URL_FORM);
  if (address?.password)
    return problemAt('redis', 'A password does not belong in the config.', 'Move it to TASKBUS_REDIS_PASSWORD.');
  if (!checks || (redis && remote)) return [];
  return problemAt('checks', 'Workers need a Redis server and a git remote.', 'Set workers.redis and workers.remote.');
}

/** Modes and flows that the config names and the catalog lacks. */
export function unknownNameProblems(catalog: Catalog): ValueProblem[] {
  const { config, modes, flows } = catalog;
  const check = (
    kind: 'mode' | 'flow' | 'mode or flow',
    name: string | undefined,
    ...path: string[]
  ): ValueProblem[] => {
    const [asMode, asFlow] = [kind !== 'flow', kind !== 'mode'];
    if (name === undefined || (asMode && findMode(catalog, name)) || (asFlow && flows.has(name))) return [];
    const known = [...(asMode ? modes.keys() : []), ...(asFlow ? flows.keys() : [])];
    return [unknown(kind, name, path, known, `Add it to .state/${asMode ? 'modes' : 'flows'}/, or use`)];
  };
  return [
    ...check('mode', config.default_mode, 'default_mode'),
    ...check('mode', config.triage_mode, 'triage_mode'),
    ...check('mode', config.answer_mode, 'answer_mode'),
    ...check('flow', config.github?.flow, 'github', 'flow'),
    ...check('flow', config.retry.supervisor, 'retry', 'supervisor'),
    ...Object.keys(config.modes).flatMap((name) => check('mode', name, 'modes', name)),
    ...Object.entries(config.blocked).flatMap(([kind, name]) => check('mode or flow', name, 'blocked', kind)),
    ...Object.entries(config.chores).flatMap(([name, when]) =>
      when === 'end' || periodMs(when) !== undefined
        ? check('flow', name, 'chores', name)
        : [
            {
              path: ['chores', name],
              message: `"${when}" is not a valid schedule for a chore.`,
              remedy: 'Write end, or a period such as 30m, 6h or 7d.',
            },
          ],
    ),
    ...Object.entries(config.routes).flatMap(([name, { mode, flow }]) =>
      mode === undefined && flow === undefined
        ? [
            {
              path: ['routes', name],
              message: `The route ${name} has no mode or flow.`,
              remedy: 'Give it a mode or a flow.',
            },
          ]
        : [...check('mode', mode, 'routes', name, 'mode'), ...check('flow', flow, 'routes', name, 'flow')],
    ),
  ];
}

function unknown(kind: string, name: string, path: ValuePath, known: string[], advice: string): ValueProblem {
  const remedy = didYouMean(name, known) ?? `${advice} one of: ${known.join(', ')}.`;
  return { path, message: `There is no ${kind} named ${JSON.stringify(name)}.`, remedy };
}
