import { FileWarning, ListTodo, Plus, Route, Search, SearchX, Sparkles } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Empty, Problems } from '../parts.tsx';
import { keep, setParams, useRoute } from '../place.ts';
import { GROUPS, type Group, groupOf, shortcut, useProject } from '../project.ts';
import { useFetched } from '../server.ts';
import { Board } from './board.tsx';
import { PlanGraph } from './graph.tsx';
import { Overview } from './overview.tsx';

const NO_FILTER = { search: undefined, state: undefined, mode: undefined, path: undefined };

export function Plan({ view }: { view: 'graph' | 'board' }): JSX.Element {
  const { tasks, onPath, requests, problems, project, catalog, openForm } = useProject();
  const { params } = useRoute();
  const [words, state, mode] = ['search', 'state', 'mode'].map((key) => params.get(key)?.trim());
  const group = state && Object.hasOwn(GROUPS, state) ? (state as Group) : undefined;
  const pathOnly = params.has('path');
  useLayoutEffect(() => keep('filter', String(params)), [String(params)]);
  // The server searches, because the page holds only the first line of each task.
  const found = useFetched<{ ids: string[] }>('search', words ? { words } : undefined, tasks, { keepsLast: true });
  // What is drawn stays until the answer comes, unless the page opened with the search.
  const [firstWords] = useState(words);
  const shown = useMemo(() => {
    const ids = found?.ok ? new Set(found.value.ids) : undefined;
    return tasks.filter(
      (task) =>
        (!group || groupOf(task) === group) &&
        (!mode || (task.mode ?? catalog.default_mode) === mode) &&
        (!pathOnly || onPath.has(task.taskId)) &&
        (!ids || ids.has(task.taskId)),
    );
  }, [tasks, onPath, found, group, mode, pathOnly, catalog]);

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
      <Overview />
      <Filters />
      {found?.ok === false ? (
        <Problems problems={found.problems} />
      ) : words === firstWords && words && !found ? null : shown.length === 0 ? (
        <Empty icon={SearchX} title="No task matches">
          <button type="button" onClick={() => setParams(NO_FILTER)}>
            Clear the filters
          </button>
        </Empty>
      ) : view === 'graph' ? (
        <PlanGraph tasks={shown} withNeighbours={found !== undefined} />
      ) : (
        <Board tasks={shown} only={group} />
      )}
    </>
  );
}

function Filters(): JSX.Element {
  const { tasks, catalog, openForm } = useProject();
  const { params } = useRoute();
  const modes = useMemo(
    () => [...new Set(tasks.flatMap(({ mode }) => mode ?? catalog.default_mode ?? []))].sort(),
    [tasks, catalog],
  );
  return (
    <search class="filters">
      <label class="search">
        <Search />
        <input
          id="search"
          type="search"
          aria-label="Search tasks"
          placeholder="Search tasks"
          value={params.get('search') ?? ''}
          onInput={({ currentTarget }) => setParams({ search: currentTarget.value })}
        />
        <kbd>/</kbd>
      </label>
      <select
        aria-label="Filter by state"
        value={params.get('state') ?? ''}
        onChange={({ currentTarget }) => setParams({ state: currentTarget.value })}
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
        value={params.get('mode') ?? ''}
        onChange={({ currentTarget }) => setParams({ mode: currentTarget.value })}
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
        aria-pressed={params.has('path')}
        onClick={() => setParams({ path: params.has('path') ? undefined : 'longest' })}
      >
        <Route /> Longest path
      </button>
      <button type="button" class="last" onClick={() => openForm('add')} {...shortcut('a')}>
        <Plus /> Add task
      </button>
    </search>
  );
}
