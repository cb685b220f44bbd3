import type { JSX } from 'preact';
import { plural } from '../../../base/text.ts';
import { isDone } from '../../../core/plan/statuses.ts';
import { dollars } from '../../../core/report/spend.ts';
import { setParams, useRoute } from '../place.ts';
import { GROUPS, type Group, isOutOfBudget, needsOf, useProject } from '../project.ts';

/** What runs, what is stuck, how far it is and what it cost. A tile filters the plan by its state. */
export function Overview(): JSX.Element {
  const project = useProject();
  const { view, params } = useRoute();
  const { tasks, groups, questions, run, running, spend, isConnected } = project;
  const { archived } = project.project;
  const count = (group: Group): number => groups.get(group)?.length ?? 0;
  const done = groups.get('finished')?.filter(isDone).length ?? 0;
  const wanted = tasks.length - count('finished') + done;
  const current = running && run && !run.ended ? run : undefined;
  const needs = needsOf(project);
  const choose = (group: Group): void => {
    if (view === 'requests') location.hash = `#/board?state=${group}`;
    else setParams({ state: params.get('state') === group ? undefined : group });
  };
  const tile = (group: Group, value: string, below: JSX.Element | string): JSX.Element => (
    <button
      type="button"
      class={`tile ${count(group) > 0 ? group : ''}`}
      aria-pressed={params.get('state') === group}
      onClick={() => choose(group)}
    >
      <span>{group === 'running' && !isConnected ? 'Last seen at work' : GROUPS[group]}</span>
      <strong>{value}</strong>
      <small>{below}</small>
    </button>
  );
  return (
    <div class="glance">
      {tile(
        'running',
        count('running').toLocaleString(),
        `${count('ready').toLocaleString()} ready, ${count('waiting').toLocaleString()} waiting`,
      )}
      {questions.length > 0 || isOutOfBudget(project) ? (
        <a class="tile stuck" href={questions.length > 0 ? '#/inbox' : '#/activity'}>
          <span>{GROUPS.stuck}</span>
          <strong>{needs.toLocaleString()}</strong>
          <small>
            {questions.length > 0 ? `${plural(questions.length, 'question')} in the inbox` : 'The budget is spent'}
          </small>
        </a>
      ) : (
        tile('stuck', count('stuck').toLocaleString(), count('stuck') > 0 ? 'Failed or held up' : 'Nothing is stuck')
      )}
      {tile(
        'finished',
        tasks.length === 0 && archived > 0
          ? `${archived.toLocaleString()} archived`
          : `${done.toLocaleString()} of ${wanted.toLocaleString()}`,
        <progress class="good" value={done} max={wanted || 1} aria-label="Finished" />,
      )}
      <a class="tile" href="#/activity">
        <span>{current ? 'Spend of this run' : 'Spend in all'}</span>
        <strong>{dollars(current?.spend ?? spend)}</strong>
        <small>
          {current
            ? `of a budget of ${dollars({ cost_usd: current.budget_usd })}`
            : `${spend.tokens.toLocaleString()} tokens`}
        </small>
      </a>
    </div>
  );
}
