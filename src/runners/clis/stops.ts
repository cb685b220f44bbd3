import type { AgentEvent } from '../../agent/protocol.ts';
import { headline } from '../../base/text.ts';
import type { AgentCliName } from '../../core/catalog/catalog.ts';
import type { CliFailure, FailureKind } from './agent-cli.ts';
import { AGENT_CLIS } from './known.ts';

export type Stop = Extract<AgentEvent, { type: 'stop' }>;

const STATUS = /\b(?:status|code|error)"?:? ?([45]\d\d)\b/i;
/**
 * For a failure that has no typed kind, the first row that fits decides. The patterns are matched against the program's
 * own error messages, never the model's text.
 */
const SIGNS: [FailureKind, number[], RegExp][] = [
  ['licence', [], /IneligibleTier/],
  [
    'account',
    [402],
    /credit balance|insufficient[ _](quota|credits?|balance)|^Quota exceeded\. Check your plan|spend[ _](limit|cap)|out of credits/i,
  ],
  ['usage', [], /usage limit|hit your .*limit|exhausted your .*(quota|capacity)|quota exceeded/i],
  ['rate', [429], /rate[ _]?limit|too many requests|RESOURCE_EXHAUSTED/i],
  [
    'outage',
    [500, 502, 503, 504, 529],
    /overloaded|at capacity|capacity (is )?unavailable|high demand|stream disconnected|unable to connect/i,
  ],
  [
    'login',
    [401, 403],
    /not (logged|signed) in|(log|sign) in again|run \/login|auth(entication)? method|api[ _-]?key|unauthori[sz]ed|ProviderAuthError/i,
  ],
  [
    'model',
    [404],
    /model.{0,80}(not found|not supported|(does|may) not exist)|ModelNotFound|Requested entity was not found/i,
  ],
  ['flag', [], /^(error: )?(unknown (option|argument)|unexpected argument)/im],
];

const RATE_WAIT_SECONDS = 60;
const USAGE_WAIT_SECONDS = 15 * 60;
/** The wait is capped because a limit may lift early or its time be misread, and retrying is free. */
const LONGEST_WAIT_SECONDS = 5 * 3600;

/** What a remedy needs to know of a program. `keys` are the places of its settings in the config. */
interface Remedies {
  title: string;
  login: string;
  install?: string;
  keys: Record<'models' | 'args' | 'command', string>;
}

export function stopFor(name: AgentCliName, failure: CliFailure, now: number): Stop | undefined {
  const at = `agent_clis.${name}`;
  const keys = { models: `${at}.models`, args: `${at}.args`, command: `${at}.command` };
  return stopOf({ ...AGENT_CLIS[name], keys }, failure, now);
}

/** Recognises failures that the task did not cause. Any other failure counts as a failed attempt. */
export function stopOf({ title, login, install, keys }: Remedies, failure: CliFailure, now: number): Stop | undefined {
  const how = install === undefined ? '' : ` (${install})`;
  const { message, resetsAt = resetTimeIn(failure.message, now) } = failure;
  const said = headline(message, 300);
  const setup = (cause: string, remedy: string): Stop => ({
    type: 'stop',
    reason: 'setup',
    detail: `${title} ${cause}: ${said}\n${remedy} Then \`taskbus run\` goes on.`,
  });
  const wait = (cause: string, usual: number): Stop => {
    const seconds = resetsAt !== undefined && resetsAt > now ? Math.ceil((resetsAt - now) / 1000) : usual;
    const retryAfterSeconds = Math.min(seconds, LONGEST_WAIT_SECONDS);
    return { type: 'stop', reason: 'limit', detail: `${title} ${cause}: ${said}`, retryAfterSeconds };
  };
  switch (kindOf(failure)) {
    case 'licence':
      return setup('does not serve this account', login);
    case 'account':
      return setup('has no credit, or its account is held', 'Check the account, or choose another runner.');
    case 'usage':
      return wait('is at a limit', USAGE_WAIT_SECONDS);
    case 'rate':
      return wait('is at a limit', RATE_WAIT_SECONDS);
    case 'outage':
      return wait('cannot reach its model', RATE_WAIT_SECONDS);
    case 'login':
      return setup('is not logged in', login);
    case 'model':
      return setup('cannot use its model', `Name another under ${keys.models} in .state/config.yaml.`);
    case 'flag':
      return setup('refused its arguments', `Update it${how}, or fix ${keys.args} in .state/config.yaml.`);
    case 'program':
      return setup('cannot be started', `Install it again${how}, or fix ${keys.command}.`);
    default:
      return undefined;
  }
}

export function kindOf({
  kind,
  message,
  status = Number(STATUS.exec(message)?.[1]),
}: CliFailure): FailureKind | undefined {
  return kind ?? SIGNS.find(([, statuses, words]) => statuses.includes(status) || words.test(message))?.[0];
}

/** Codex gives a local time without seconds: "try again at 3:45 PM", or "at Dec 27th, 2026 3:45 PM". */
function resetTimeIn(message: string, now: number): number | undefined {
  const [, day, year, clock] = /try again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (clock === undefined) return undefined;
  const time = Date.parse(`${day ? `${day} ${year}` : new Date(now).toDateString()} ${clock}`);
  return Number.isNaN(time) ? undefined : time + 60_000;
}
