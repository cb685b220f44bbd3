import { CircleHelp, Hourglass, Sparkles, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { plural } from '../../../base/text.ts';
import { isClosed, isDone } from '../../../core/plan/statuses.ts';
import { dollars } from '../../../core/report/spend.ts';
import type { RequestCard } from '../../protocol.ts';
import { ActionButton, Empty, Some, StatusLabel } from '../parts.tsx';
import { Overview } from '../plan/overview.tsx';
import { groupOf, requestLink, subtasksOf, useProject } from '../project.ts';
import { ProofLabel } from '../review/proof.tsx';
import { PullButton, PullLink } from './pull-request.tsx';

const PAGE = 25;

/** The newest first, and those that are open above the rest. */
export function Requests(): JSX.Element {
  const { request_list: requests, openForm } = useProject();
  if (requests.length === 0) {
    return (
      <Empty icon={Sparkles} title="No request yet">
        <p>Say what you want in your own words. Each request is listed here with its proof and its cost.</p>
        <button type="button" class="primary" onClick={() => openForm('request')}>
          <Sparkles /> Make a request
        </button>
      </Empty>
    );
  }
  const { open = [], closed = [] } = Object.groupBy(requests.toReversed(), ({ state }) =>
    state !== 'Waiting' && state !== 'Unclear' && isClosed({ status: state }) ? 'closed' : 'open',
  );
  const list = (title: string, members: RequestCard[]): JSX.Element | false =>
    members.length > 0 && (
      <section class="requests" aria-label={title}>
        <header>
          <h2>
            {title} <span class="count">{members.length.toLocaleString()}</span>
          </h2>
          {members === closed && closed.some(({ commits, archived }) => commits.length > 0 && !archived) && (
            <PullButton />
          )}
        </header>
        <Some name={title} items={members} most={PAGE}>
          {(request) => <Request key={request.id} request={request} />}
        </Some>
      </section>
    );
  return (
    <>
      <Overview />
      {list('Open', open)}
      {list('Finished', closed)}
    </>
  );
}

function Request({ request }: { request: RequestCard }): JSX.Element {
  const project = useProject();
  const { id, request: words, state, closed, total, spend, answer, revises, unproven } = request;
  const hasTask = state !== 'Waiting' && state !== 'Unclear';
  const family = [project.byId.get(id) ?? [], subtasksOf(project, id)].flat();
  const stuck = family.find((task) => groupOf(task) === 'stuck');
  const activity = project.attempts.find(({ taskId }) => family.some((task) => task.taskId === taskId))?.activity;
  const waiting = project.running ? 'Waits for triage.' : 'Start a run to take this up.';
  const note = state === 'Waiting' ? waiting : (answer ?? stuck?.reason ?? unproven ?? (activity || family[0]?.reason));
  const revised = project.request_list.find((other) => other.id === revises)?.request ?? revises;
  return (
    <article class={stuck || state === 'Unclear' ? 'request stuck' : 'request'} data-request={id}>
      <div class="words">
        <h3>
          {state === 'Waiting' ? (
            words
          ) : (
            <a href={hasTask ? requestLink(id) : `#/inbox?${new URLSearchParams({ question: id })}`}>{words}</a>
          )}
        </h3>
        {revised && <p class="hint">Revises “{revised}”</p>}
        {note && (
          <p class={stuck ? 'hint asking' : 'hint'}>
            {answer && 'Answer: '}
            {note}
          </p>
        )}
      </div>
      <div class="state">
        {hasTask ? (
          <StatusLabel status={state} isLive={project.running && activity !== undefined} />
        ) : (
          <span class={state === 'Unclear' ? 'status asking' : 'status quiet'}>
            {state === 'Unclear' ? <CircleHelp /> : <Hourglass />} {state}
          </span>
        )}
        {hasTask && isDone({ status: state }) && !answer && <ProofLabel {...request} />}
      </div>
      <div class="extent">
        {total > 1 && closed < total && (
          <progress class="good" value={closed} max={total} aria-label="Finished tasks" />
        )}
        {total > 1 && (
          <span class="hint">{closed < total ? `${closed} of ${total} tasks` : plural(total, 'task')}</span>
        )}
        <PullLink url={request.pull_url} />
        {!hasTask && (
          <ActionButton icon={Undo2} action={{ type: 'withdraw', id }}>
            Withdraw
          </ActionButton>
        )}
      </div>
      <span class="cost">{dollars(spend)}</span>
    </article>
  );
}
