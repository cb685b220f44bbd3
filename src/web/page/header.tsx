import {
  ChartNoAxesGantt,
  Inbox,
  Kanban,
  LoaderCircle,
  Network,
  Pause,
  Play,
  Sparkles,
  Square,
  SunMoon,
  TriangleAlert,
  Unplug,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { ActionButton, Message, Problems } from './parts.tsx';
import { shortcut, useProject } from './project.ts';

export const VIEWS = [
  ['graph', 'Graph', Network],
  ['board', 'Board', Kanban],
  ['inbox', 'Inbox', Inbox],
  ['activity', 'Activity', ChartNoAxesGantt],
] as const;

export function Header({ view }: { view: string }): JSX.Element {
  const { project, questions, running, requests, groups, openForm } = useProject();
  const isBusy = groups.has('running') || requests.length > 0;
  return (
    <header class="top">
      <div class="name">
        <svg viewBox="0 0 24 24" role="img" aria-label="taskbus">
          <rect width="24" height="24" rx="6" />
          <path d="M6 8h7M9 12h9M6 16h9" />
        </svg>
        <h1>{project.name}</h1>
        <p title={project.goal}>{project.goal}</p>
      </div>
      <nav aria-label="Views">
        {VIEWS.map(([name, label, Icon], index) => (
          <a
            key={name}
            href={`#/${name}`}
            aria-current={name === view ? 'page' : undefined}
            {...shortcut(String(index + 1))}
          >
            <Icon /> {label}
            {name === 'inbox' && questions.length > 0 && <span class="badge">{questions.length}</span>}
          </a>
        ))}
      </nav>
      <div class="row controls">
        <span class={running ? 'run on' : 'run'} role="status">
          {running ? (isBusy ? 'Running' : 'Watching') : 'No run'}
        </span>
        {running ? (
          <ActionButton icon={Square} action={{ type: 'stop' }}>
            Stop
          </ActionButton>
        ) : (
          <ActionButton icon={Play} action={{ type: 'start' }}>
            Start run
          </ActionButton>
        )}
        <button type="button" class="primary" onClick={() => openForm('request')} {...shortcut('n')}>
          <Sparkles /> New request
        </button>
        <button type="button" class="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
          <SunMoon />
        </button>
      </div>
    </header>
  );
}

export function Banners({ isConnected }: { isConnected: boolean }): JSX.Element {
  const { problems, run_failure: failure, run, running, requests, catalog } = useProject();
  const stopped = problems.length === 0 && failure.length === 0 && run?.ended !== running ? run?.stopped : undefined;
  return (
    <div class="banners">
      {!isConnected && (
        <div class="banner asking" role="alert">
          <Unplug />
          <p>
            <strong>Not connected.</strong> This is the last that was seen. <code>taskbus ui</code> opens the dashboard
            again.
          </p>
        </div>
      )}
      {problems.length > 0 && (
        <div class="banner bad" role="alert">
          <TriangleAlert />
          <div>
            <strong>A state file is broken. Below is the last good state, until you fix it.</strong>
            <Problems problems={problems} />
          </div>
        </div>
      )}
      {failure.length > 0 && !running && (
        <div class="banner bad" role="alert">
          <TriangleAlert />
          <div>
            <strong>The run could not go on.</strong>
            <Problems problems={failure} />
          </div>
        </div>
      )}
      {stopped && (
        <div class="banner quiet">
          <Pause />
          <p>
            <Message text={stopped} />
          </p>
        </div>
      )}
      {running && catalog.manual && (
        <div class="banner quiet">
          <Pause />
          <p>
            Autonomy is manual, so only a task that you name runs. With no run up, choose “Run only this” on its page.
          </p>
        </div>
      )}
      {requests.map((request) => (
        <div key={request} class="banner quiet">
          {running ? <LoaderCircle class="spin" /> : <Pause />}
          <p>
            <strong>{running ? 'Waits for triage:' : 'Start a run to take this up:'}</strong> {request}
          </p>
        </div>
      ))}
    </div>
  );
}

function switchTheme(): void {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('taskbus-theme', root.dataset.theme);
}
