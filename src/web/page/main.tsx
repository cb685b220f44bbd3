import './styles/base.css';
import './styles/frame.css';
import './styles/plan.css';
import './styles/task.css';
import './styles/activity.css';
import './styles/review.css';
import './styles/requests.css';
import { Unplug, X } from 'lucide-preact';
import { type JSX, render } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Problem } from '../../base/problem.ts';
import type { Snapshot } from '../protocol.ts';
import { Activity } from './activity.tsx';
import { useAnnouncements } from './announce.ts';
import { Banners } from './banners.tsx';
import { AddForm, RequestForm } from './forms.tsx';
import { Header, VIEWS, viewLink } from './header.tsx';
import { Inbox } from './inbox.tsx';
import { Empty, Message, Problems } from './parts.tsx';
import { keepPosition, setParams, useRoute } from './place.ts';
import { Plan } from './plan/plan.tsx';
import { groupOf, NARROW, needsOf, type Project, ProjectContext } from './project.ts';
import { Requests } from './requests/list.tsx';
import { RequestPage } from './requests/request.tsx';
import { send, useSnapshot } from './server.ts';
import { Task } from './task/task.tsx';
import { revealAllText } from './text.tsx';

const TOAST_MS = 4000;
const MS_PER_CHARACTER = 40;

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
  const route = useRoute();
  const front = snapshot.request_list.length > 1 ? 'requests' : innerWidth < NARROW ? 'board' : 'graph';
  const { view = front, id } = route;
  const [form, openForm] = useState<'request' | 'add'>();
  const [toast, setToast] = useState<{ news: string | Problem[]; link?: string }>();
  const { tasks } = snapshot;
  const byId = useMemo(() => new Map(tasks.map((task) => [task.taskId, task])), [tasks]);
  const groups = useMemo(() => Map.groupBy(tasks, groupOf), [tasks]);
  const children = useMemo(() => Map.groupBy(tasks, ({ parentTaskId }) => parentTaskId), [tasks]);
  const onPath = useMemo(() => new Set(snapshot.longest_path), [snapshot.longest_path]);
  const tell: Project['tell'] = (news, link) => setToast(news === undefined ? undefined : { news, link });
  const project: Project = {
    ...snapshot,
    running: snapshot.running && isConnected,
    unwatched: isConnected ? snapshot.unwatched : 0,
    isConnected,
    byId,
    groups,
    children,
    onPath,
    openForm,
    tell,
    async act(action) {
      tell(undefined);
      const reply = await send(action);
      // What the action led to may have been announced already.
      setToast((shown) =>
        shown?.link && reply.ok ? shown : { news: reply.ok ? reply.value.message : reply.problems },
      );
      return reply.ok;
    },
  };
  useAnnouncements(project);

  const needs = needsOf(project);
  // Not in an effect, which waits for a frame that a hidden tab does not draw.
  document.title = `${needs > 0 ? `(${needs}) ` : ''}${snapshot.project.name} · taskbus`;
  useEffect(() => {
    // A refusal or an answer stays until the user does something else.
    const isBrief = typeof toast?.news === 'string' && !toast.link;
    const timer = isBrief
      ? setTimeout(() => setToast(undefined), TOAST_MS + MS_PER_CHARACTER * toast.news.length)
      : undefined;
    return () => clearTimeout(timer);
  }, [toast]);
  useLayoutEffect(() => setToast(undefined), [view, id]);
  // The front page is chosen once, so that a second request does not change the view under the user.
  useLayoutEffect(() => (route.view ? undefined : setParams({}, front)), [route.view]);
  useLayoutEffect(() => addEventListener('keydown', (event) => takeShortcut(event, openForm)), []);

  const close = (): void => openForm(undefined);
  return (
    <ProjectContext.Provider value={project}>
      <Header view={view} />
      {/* A refusal is old news once the user types something else. */}
      <main onInput={() => setToast((shown) => (Array.isArray(shown?.news) ? undefined : shown))}>
        <Banners view={view} />
        <View view={view} id={id} />
      </main>
      {form === 'request' && <RequestForm close={close} />}
      {form === 'add' && <AddForm close={close} />}
      <div aria-live="polite">
        {toast && (
          <div class="toast">
            {typeof toast.news === 'string' ? (
              <p>
                <Message text={toast.news} /> {toast.link && <a href={toast.link}>Read it</a>}
              </p>
            ) : (
              <Problems problems={toast.news} />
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

function View({ view, id }: { view: string; id?: string }): JSX.Element {
  if (view === 'task' && id) return <Task key={id} id={id} />;
  if (view === 'request' && id) return <RequestPage key={id} id={id} />;
  if (view === 'requests') return <Requests />;
  if (view === 'inbox') return <Inbox />;
  return view === 'activity' ? <Activity /> : <Plan view={view === 'board' ? view : 'graph'} />;
}

function takeShortcut(event: KeyboardEvent, openForm: Project['openForm']): void {
  const { key, ctrlKey, metaKey, altKey, target } = event;
  const holder = (target as Element).closest<HTMLElement>('input, textarea, select, dialog');
  // Leaving a field gives the keys back to the page.
  if (key === 'Escape' && !holder?.closest('dialog')) holder?.blur();
  if (ctrlKey || metaKey || altKey || holder) return;
  const view = VIEWS.find(([, , , own]) => own === key);
  if (view) location.hash = viewLink(view[0]);
  else if (key === '/') document.getElementById('search')?.focus();
  else if (key === 'n') openForm('request');
  else if (key === 'a') openForm('add');
  else return;
  event.preventDefault();
}

document.documentElement.dataset.theme = localStorage.getItem('taskbus-theme') ?? '';
keepPosition();
revealAllText();
render(<Page />, document.body.appendChild(document.createElement('div')));
