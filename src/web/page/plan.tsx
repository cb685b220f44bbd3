import { FileWarning, ListTodo, Plus, Route, Search, SearchX, Sparkles } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { plural } from '../../base/text.ts';
import { isDone } from '../../core/plan/statuses.ts';
import { dollars } from '../../core/report/spend.ts';
import { Board } from './board.tsx';
import { PlanGraph } from './graph.tsx';
import { Empty } from './parts.tsx';
import { GROUPS, type Group, groupOf, needsOf, shortcut, useProject } from './project.ts';

export interface Filter {
  words: string;
  group?: Group;
  mode?: string;
  pathOnly?: boolean;
}

interface Filtered {
  filter: Filter;
  setFilter(filter: Filter): void;
}

export function Plan({ view, filter, setFilter }: Filtered & { view: 'graph' | 'board' }): JSX.Element {
  const { tasks, onPath, requests, problems, project, openForm } = useProject();
  const shown = useMemo(() => {
    const words = filter.words.toLowerCase().split(/\s+/).filter(Boolean);
    return tasks.filter((task) => {
      const text =
        words.length > 0
          ? `${task.taskId} ${task.description} ${task.status} ${task.priority} ${task.mode ?? ''} ${task.phase ?? ''}`.toLowerCase()
          : '';
      return (
        (!filter.group || groupOf(task) === filter.group) &&
        (!filter.mode || task.mode === filter.mode) &&
        (!filter.pathOnly || onPath.has(task.taskId)) &&
        words.every((word) => text.includes(word))
      );
    });
  }, [tasks, onPath, filter]);

  if (tasks.length === 0 && problems.length > 0) {
    return (
      <Empty icon={FileWarning} title="No earlier tasks to show">
        <p>Fix the file that is named above. The page goes on when you save it.</p>
      </Empty>
    );
  }
  if (tasks.length === 0 && requests.length > 0) {
    return (
      <Empty icon={Sparkles} title="Your request is in">
        <p>It appears here as a task once it is triaged.</p>
      </Empty>
    );
  }
  if (tasks.length === 0) {
    return (
      <Empty icon={ListTodo} title={project.archived > 0 ? 'Every task is archived' : 'The plan has no tasks yet'}>
        <p>Say what you want in your own words, and it is planned into tasks for you to approve.</p>
        <p class="row">
          <button type="button" class="primary" onClick={() => openForm('request')}>
            <Sparkles /> Make a request
          </button>
          <button type="button" onClick={() => openForm('add')}>
            <Plus /> Add a task yourself
          </button>
        </p>
      </Empty>
    );
  }
  return (
    <>
      <Overview filter={filter} setFilter={setFilter} />
      <Filters filter={filter} setFilter={setFilter} />
      {shown.length === 0 ? (
        <Empty icon={SearchX} title="No task matches">
          <button type="button" onClick={() => setFilter({ words: '' })}>
            Clear the filters
          </button>
        </Empty>
      ) : view === 'graph' ? (
        <PlanGraph tasks={shown} />
      ) : (
        <Board tasks={shown} only={filter.group} />
      )}
    </>
  );
}

/** What runs, what is stuck, how far it is and what it cost. */
function Overview({ filter, setFilter }: Filtered): JSX.Element {
  const project = useProject();
  const { tasks, groups, questions, run, running, spend } = project;
  const count = (group: Group): number => groups.get(group)?.length ?? 0;
  const done = groups.get('finished')?.filter(isDone).length ?? 0;
  const wanted = tasks.length - count('finished') + done;
  const current = running && run && !run.ended ? run : undefined;
  const tile = (group: Group, value: string, below: JSX.Element | string): JSX.Element => (
    <button
      type="button"
      class={`tile ${count(group) > 0 ? group : ''}`}
      aria-pressed={filter.group === group}
      onClick={() => setFilter({ ...filter, group: filter.group === group ? undefined : group })}
    >
      <span>{GROUPS[group]}</span>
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
      {questions.length > 0 ? (
        <a class="tile stuck" href="#/inbox">
          <span>{GROUPS.stuck}</span>
          <strong>{needsOf(project).toLocaleString()}</strong>
          <small>{plural(questions.length, 'question')} in the inbox</small>
        </a>
      ) : (
        tile('stuck', count('stuck').toLocaleString(), count('stuck') > 0 ? 'Failed or held up' : 'Nothing is stuck')
      )}
      {tile(
        'finished',
        `${done.toLocaleString()} of ${wanted.toLocaleString()}`,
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

function Filters({ filter, setFilter }: Filtered): JSX.Element {
  const { tasks, openForm } = useProject();
  const modes = useMemo(() => [...new Set(tasks.flatMap(({ mode }) => mode ?? []))].sort(), [tasks]);
  return (
    <search class="filters">
      <label class="search">
        <Search />
        <input
          id="search"
          type="search"
          aria-label="Search tasks"
          placeholder="Search tasks"
          value={filter.words}
          onInput={({ currentTarget }) => setFilter({ ...filter, words: currentTarget.value })}
        />
        <kbd>/</kbd>
      </label>
      <select
        aria-label="Filter by state"
        value={filter.group ?? ''}
        onChange={({ currentTarget }) =>
          setFilter({ ...filter, group: (currentTarget.value || undefined) as Group | undefined })
        }
      >
        <option value="">Any state</option>
        {Object.entries(GROUPS).map(([group, label]) => (
          <option key={group} value={group}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Filter by mode"
        value={filter.mode ?? ''}
        onChange={({ currentTarget }) => setFilter({ ...filter, mode: currentTarget.value })}
      >
        <option value="">Any mode</option>
        {modes.map((mode) => (
          <option key={mode} value={mode}>
            {mode}
          </option>
        ))}
      </select>
      <button
        type="button"
        aria-pressed={filter.pathOnly === true}
        onClick={() => setFilter({ ...filter, pathOnly: !filter.pathOnly })}
      >
        <Route /> Longest path
      </button>
      <button type="button" class="last" onClick={() => openForm('add')} {...shortcut('a')}>
        <Plus /> Add task
      </button>
    </search>
  );
}
