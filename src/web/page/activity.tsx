import { ChartNoAxesGantt, Check, CircleHelp, LoaderCircle, Pause, Undo2, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { duration, plural, toList } from '../../base/text.ts';
import type { Spend } from '../../core/report/run-event.ts';
import { dollars } from '../../core/report/spend.ts';
import type { RunRecord, TimedAttempt } from '../protocol.ts';
import { BudgetForm } from './forms.tsx';
import { Empty, Message, Panel } from './parts.tsx';
import { setParams, useRoute } from './place.ts';
import { isOutOfBudget, taskLink, useProject } from './project.ts';
import { useTicks } from './server.ts';

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400];
const MOST_TICKS = 7;
const ENDINGS = {
  running: [LoaderCircle, 'working'],
  done: [Check, 'good'],
  'sent back': [Undo2, 'asking'],
  failed: [X, 'bad'],
  blocked: [CircleHelp, 'asking'],
  'no result': [Pause, 'quiet'],
} as const;

export function Activity(): JSX.Element {
  const project = useProject();
  const { run: latest, earlier_runs: earlier, running, spend } = project;
  const name = useRoute().params.get('run');
  const run = earlier.find((other) => other.name === name) ?? latest;
  if (!latest || !run) {
    return (
      <Empty icon={ChartNoAxesGantt} title="Nothing has run yet">
        <p>Start a run, and its attempts and what they cost appear here.</p>
      </Empty>
    );
  }
  const isLive = running && run === latest && !run.ended;
  // A banner already says why the latest run stopped.
  const notices = [...run.notices, ...(run === latest ? [] : toList(run.stopped))];
  const picker = (
    <select aria-label="Run" value={run.name} onChange={({ currentTarget }) => setParams({ run: currentTarget.value })}>
      {[latest, ...earlier].map((other) => (
        <option key={other.name} value={other.name}>
          {new Date(other.start).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })},{' '}
          {plural(other.attempt_count, 'attempt')}
        </option>
      ))}
    </select>
  );
  return (
    <div class="activity">
      <Panel title="Attempts by slot" aside={picker}>
        {run.attempts.length > 0 ? (
          <Timeline run={run} isLive={isLive} />
        ) : (
          <p class="hint">This run has made no attempt.</p>
        )}
      </Panel>
      <div class="thirds">
        <Panel title="Spend against the budget">
          <p class="figure">
            <strong>{dollars(run.spend)}</strong> of {dollars({ cost_usd: run.budget_usd })}
          </p>
          <progress
            value={run.spend.cost_usd}
            max={run.budget_usd || 1}
            aria-label="Share of the budget that is spent"
          />
          <p class="hint">
            {run.spend.tokens.toLocaleString()} tokens in this run. All runs together cost {dollars(spend)}.
            {run.spend.unknown_cost && ' The budget does not limit a model whose price is unknown.'}
          </p>
          {!running && !isOutOfBudget(project) && <BudgetForm submit="Start" />}
        </Panel>
        <Panel title="By mode">
          <Shares table={run.spend.by_mode} />
        </Panel>
        <Panel title="By model">
          <Shares table={run.spend.by_model} />
        </Panel>
      </div>
      {notices.length > 0 && (
        <Panel title="Notices">
          <ul class="prose notices">
            {notices.map((text, index) => (
              <li key={index}>
                <Message text={text} />
              </li>
            ))}
          </ul>
        </Panel>
      )}
    </div>
  );
}

function Timeline({ run, isLive }: { run: RunRecord; isLive: boolean }): JSX.Element {
  const { attempts } = run;
  // The clock stands still while a watching run is idle, or the attempts would shrink to nothing.
  const isBusy = isLive && attempts.some(({ end }) => end === undefined);
  useTicks(isBusy, 1000);
  const now = Date.now();
  const endOf = ({ end }: TimedAttempt): number => end ?? (isLive ? now : run.last);
  const from = attempts[0]?.start ?? run.start;
  const span = Math.max(1000, ...attempts.map((attempt) => endOf(attempt) - from));
  const share = (ms: number): string => `${(100 * ms) / span}%`;
  const tick = 1000 * (TICK_SECONDS.find((seconds) => span / 1000 / seconds <= MOST_TICKS) ?? span / 1000 / MOST_TICKS);
  const slots = [...Map.groupBy(attempts, ({ slot }) => slot)].sort(([a], [b]) => a - b);
  return (
    <>
      <div class="timeline">
        {slots.map(([slot, held]) => (
          <div key={slot} class="lane">
            <span>Slot {slot + 1}</span>
            <div>
              {held.map((attempt) => {
                const { taskId, number, who, start, outcome, set_back: setBack = '' } = attempt;
                const ending = endingOf(attempt, isLive);
                const [Icon, tone] = ENDINGS[ending];
                const label =
                  `${taskId}, attempt ${number} by ${who}: ${outcome ?? ending}, ${duration((endOf(attempt) - start) / 1000)}. ${setBack}`.trim();
                return (
                  <a
                    key={`${taskId} ${number}`}
                    class={`bar ${tone}`}
                    href={taskLink(taskId)}
                    title={label}
                    style={{ left: share(start - from), width: share(endOf(attempt) - start) }}
                  >
                    <span>
                      <Icon
                        class={ending === 'running' ? 'spin' : ''}
                        role="img"
                        aria-hidden={false}
                        aria-label={ending}
                      />{' '}
                      {taskId}
                    </span>
                    <small>{who}</small>
                  </a>
                );
              })}
            </div>
          </div>
        ))}
        <div class="lane axis" aria-hidden="true">
          <span />
          <div>
            {Array.from({ length: Math.ceil((0.95 * span) / tick) }, (_, index) => (
              <span key={index} style={{ left: share(index * tick) }}>
                {new Date(from + index * tick).toLocaleTimeString(undefined, { hourCycle: 'h23' })}
              </span>
            ))}
          </div>
        </div>
      </div>
      <p class="row hint legend">
        {Object.entries(ENDINGS).map(([ending, [Icon, tone]]) => (
          <span key={ending} class="row">
            <Icon class={tone} /> {ending}
          </span>
        ))}
        <span class="last">
          {run.attempt_count > attempts.length &&
            `The last ${attempts.length} of ${run.attempt_count.toLocaleString()}. `}
          Up to {run.jobs} at a time
        </span>
      </p>
    </>
  );
}

function endingOf(
  { end, status, outcome, set_back: setBack, blameless }: TimedAttempt,
  isLive: boolean,
): keyof typeof ENDINGS {
  if (end === undefined && isLive) return 'running';
  if (blameless) return 'sent back';
  if (status === 'Blocked') return 'blocked';
  if (status === 'Done' || status === 'Validated' || (!status && outcome === 'pass'))
    return setBack ? 'sent back' : 'done';
  return status || outcome || setBack ? 'failed' : 'no result';
}

export function Shares({ table }: { table: Record<string, Spend> }): JSX.Element {
  const shares = Object.entries(table).sort(([, a], [, b]) => b.cost_usd - a.cost_usd);
  const most = shares[0]?.[1].cost_usd || 1;
  if (shares.length === 0) return <p class="hint">Nothing is recorded. An attempt's spend shows here when it ends.</p>;
  return (
    <ul class="shares">
      {shares.map(([name, share]) => (
        <li key={name} title={`${share.tokens.toLocaleString()} tokens`}>
          <span>{name}</span>
          <span class="cost">{dollars(share)}</span>
          <progress value={share.cost_usd} max={most} aria-hidden="true" />
        </li>
      ))}
    </ul>
  );
}
