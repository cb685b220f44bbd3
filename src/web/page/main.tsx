import './styles/base.css';
import './styles/frame.css';
import './styles/plan.css';
import './styles/task.css';
import './styles/activity.css';
import { Unplug, X } from 'lucide-preact';
import { type JSX, render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Problem } from '../../base/problem.ts';
import type { Snapshot } from '../protocol.ts';
import { Activity } from './activity.tsx';
import { AddForm, RequestForm } from './forms.tsx';
import { Banners, Header, VIEWS } from './header.tsx';
import { Inbox } from './inbox.tsx';
import { Empty, Message, Problems } from './parts.tsx';
import { type Filter, Plan } from './plan.tsx';
import { groupOf, needsOf, type Project, ProjectContext, useRoute } from './project.ts';
import { send, useSnapshot } from './server.ts';
import { Task } from './task.tsx';

const TOAST_MS = 5000;

function Page(): JSX.Element | null {
  const { snapshot, isConnected } = useSnapshot();
  if (snapshot) return <Dashboard snapshot={snapshot} isConnected={isConnected} />;
  return isConnected ? null : (
    <Empty icon={Unplug} title="Not connected">
      <p>
        Run <code>taskbus ui</code>, and open the address that it prints.
      </p>
    </Empty>
  );
}

function Dashboard({ snapshot, isConnected }: { snapshot: Snapshot; isConnected: boolean }): JSX.Element {
  const [view, id] = useRoute();
  const [filter, setFilter] = useState<Filter>({ words: '' });
  const [form, openForm] = useState<'request' | 'add'>();
  const [toast, setToast] = useState<{ message?: string; problems?: Problem[] }>();
  const byId = useMemo(() => new Map(snapshot.tasks.map((task) => [task.taskId, task])), [snapshot.tasks]);
  const groups = useMemo(() => Map.groupBy(snapshot.tasks, groupOf), [snapshot.tasks]);
  const onPath = useMemo(() => new Set(snapshot.longest_path), [snapshot.longest_path]);
  const project: Project = {
    ...snapshot,
    byId,
    groups,
    onPath,
    openForm,
    tell: (message) => setToast({ message }),
    async act(action) {
      const reply = await send(action);
      setToast(reply.ok ? reply.value : { problems: reply.problems });
      return reply.ok;
    },
  };

  const needs = needsOf(project);
  // Not in an effect, which waits for a frame that a hidden tab does not draw.
  document.title = `${needs > 0 ? `(${needs}) ` : ''}${snapshot.project.name} · taskbus`;
  useEffect(() => {
    // A refusal stays until it has been read.
    const timer = toast?.message ? setTimeout(() => setToast(undefined), TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [toast]);
  useEffect(() => scrollTo(0, 0), [view, id]);
  useEffect(() => addEventListener('keydown', (event) => takeShortcut(event, openForm)), []);

  const close = (): void => openForm(undefined);
  return (
    <ProjectContext.Provider value={project}>
      <Header view={view} />
      <main>
        <Banners isConnected={isConnected} />
        {view === 'task' && id ? (
          <Task key={id} id={id} />
        ) : view === 'inbox' ? (
          <Inbox />
        ) : view === 'activity' ? (
          <Activity />
        ) : (
          <Plan view={view === 'board' ? view : 'graph'} filter={filter} setFilter={setFilter} />
        )}
      </main>
      <RequestForm isOpen={form === 'request'} close={close} />
      <AddForm isOpen={form === 'add'} close={close} />
      <div aria-live="polite">
        {toast && (
          <div class="toast">
            {toast.problems ? (
              <Problems problems={toast.problems} />
            ) : (
              <p>
                <Message text={toast.message ?? ''} />
              </p>
            )}
            <button type="button" class="icon" aria-label="Close" onClick={() => setToast(undefined)}>
              <X />
            </button>
          </div>
        )}
      </div>
    </ProjectContext.Provider>
  );
}

function takeShortcut(event: KeyboardEvent, openForm: Project['openForm']): void {
  const { key, ctrlKey, metaKey, altKey, target } = event;
  const holder = (target as Element).closest<HTMLElement>('input, textarea, select, dialog');
  // Leaving a field gives the keys back to the page.
  if (key === 'Escape' && !holder?.closest('dialog')) holder?.blur();
  if (ctrlKey || metaKey || altKey || holder) return;
  const view = VIEWS[Number(key) - 1];
  if (view) location.hash = `#/${view[0]}`;
  else if (key === '/') document.getElementById('search')?.focus();
  else if (key === 'n') openForm('request');
  else if (key === 'a') openForm('add');
  else return;
  event.preventDefault();
}

document.documentElement.dataset.theme = localStorage.getItem('taskbus-theme') ?? '';
render(<Page />, document.body.appendChild(document.createElement('div')));
