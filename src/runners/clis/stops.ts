import type { AgentEvent } from '../../agent/protocol.ts';
import { headline } from '../../base/text.ts';
import type { AgentCliName } from '../../core/catalog/catalog.ts';
import type { CliFailure } from './agent-cli.ts';
import { AGENT_CLIS } from './known.ts';

export type Stop = Extract<AgentEvent, { type: 'stop' }>;

// These patterns match the program's own error messages, never the model's text.
const STATUS = /\b(?:status|code|error)"?:? ?([45]\d\d)\b/i;
const LOGGED_OUT =
  /not (logged|signed) in|(log|sign) in again|run \/login|auth(entication)? method|api[ _-]?key|unauthori[sz]ed|ProviderAuthError/i;
const NO_CREDIT = /credit balance|insufficient[ _](quota|credits?|balance)|^Quota exceeded\. Check your plan/i;
const USAGE_LIMIT = /usage limit|hit your .*limit|exhausted your .*(quota|capacity)|quota exceeded/i;
const RATE_LIMIT = /rate[ _]?limit|too many requests|RESOURCE_EXHAUSTED|overloaded/i;
const NO_MODEL =
  /model.{0,80}(not found|not supported|(does|may) not exist)|ModelNotFound|Requested entity was not found/i;
const BAD_FLAG = /^(error: )?(unknown (option|argument)|unexpected argument)/im;

const RATE_WAIT_SECONDS = 60;
const USAGE_WAIT_SECONDS = 15 * 60;
/** The wait is capped because a limit may lift early or its time be misread, and retrying is free. */
const LONGEST_WAIT_SECONDS = 5 * 3600;

/** Recognises failures that the task did not cause. Any other failure counts as a failed attempt. */
export function stopFor(name: AgentCliName, failure: CliFailure, now: number): Stop | undefined {
  const { title, login, install } = AGENT_CLIS[name];
  const { message, resetsAt = resetTimeIn(failure.message, now) } = failure;
  const status = failure.status ?? Number(STATUS.exec(message)?.[1]);
  const said = headline(message, 300);
  const setup = (cause: string, remedy: string): Stop => ({
    type: 'stop',
    reason: 'setup',
    detail: `${title} ${cause}: ${said}\n${remedy} Then \`taskbus run\` goes on.`,
  });

  if (status === 402 || NO_CREDIT.test(message)) return setup('has no credit', 'Add credit, or choose another runner.');
  const isUsageLimit = USAGE_LIMIT.test(message);
  if (isUsageLimit || status === 429 || status === 529 || RATE_LIMIT.test(message)) {
    const usual = isUsageLimit ? USAGE_WAIT_SECONDS : RATE_WAIT_SECONDS;
    const seconds = resetsAt !== undefined && resetsAt > now ? Math.ceil((resetsAt - now) / 1000) : usual;
    const retryAfterSeconds = Math.min(seconds, LONGEST_WAIT_SECONDS);
    return { type: 'stop', reason: 'limit', detail: `${title} is at a limit: ${said}`, retryAfterSeconds };
  }
  if (status === 401 || status === 403 || LOGGED_OUT.test(message)) return setup('is not logged in', login);
  if (status === 404 || NO_MODEL.test(message))
    return setup('cannot use its model', `Name another under agent_clis.${name}.models in .state/config.yaml.`);
  if (BAD_FLAG.test(message))
    return setup(
      'refused its arguments',
      `Update it (${install}), or fix agent_clis.${name}.args in .state/config.yaml.`,
    );
  return undefined;
}

/** Codex gives a local time without seconds: "try again at 3:45 PM", or "at Dec 27th, 2026 3:45 PM". */
function resetTimeIn(message: string, now: number): number | undefined {
  const [, day, year, clock] = /try again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (clock === undefined) return undefined;
  const time = Date.parse(`${day ? `${day} ${year}` : new Date(now).toDateString()} ${clock}`);
  return Number.isNaN(time) ? undefined : time + 60_000;
}
