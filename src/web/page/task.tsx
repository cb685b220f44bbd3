import { Ban, FileQuestion, Play, RotateCcw } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { headline, stringsIn, toList } from '../../base/text.ts';
import { isClosed, isDone } from '../../core/plan/statuses.ts';
import { proofText } from '../../core/report/proof.ts';
import { dollars } from '../../core/report/spend.ts';
import type { TaskPage } from '../protocol.ts';
import { Shares } from './activity.tsx';
import { ActionButton, Empty, Fold, Message, Panel, Problems, StatusLabel, TaskLink } from './parts.tsx';
import { groupOf, questionFor, useProject } from './project.ts';
import { isApproval, QuestionForm, roundOf } from './question.tsx';
import { useFetched } from './server.ts';
import { FlowSteps } from './task-flow.tsx';
import { TaskTabs } from './task-tabs.tsx';
import { Verbatim } from './text.tsx';

const MOST_LINKS = 12;

export function Task({ id }: { id: string }): JSX.Element | null {
  const project = useProject();
  const { byId, running, problems } = project;
  const card = byId.get(id);
  const reply = useFetched<TaskPage>('task', { id }, `${card?.version} ${card?.reason} ${problems.length}`);
  const [lastGood, setLastGood] = useState<TaskPage>();
  if (reply?.ok && reply.value !== lastGood) setLastGood(reply.value);
  const task = reply?.ok ? reply.value : card && lastGood;
  if (!task) {
    return reply && !reply.ok ? (
      <Empty icon={FileQuestion} title="This task cannot be shown">
        <Problems problems={reply.problems} />
        <a href="#/board">Back to the board</a>
      </Empty>
    ) : null;
  }
  const { taskId, description = '', delegation_details: details = {}, progress } = task;
  const title = headline(description || details.description || taskId, 160);
  const question = questionFor(project, taskId);
  const texts = [...new Set([description, details.description ?? ''])].filter(
    (text) => text.trim() !== '' && text.trim() !== title,
  );
  const context = stringsIn(details.context).join('\n\n');
  return (
    <div class="task">
      <header>
        <div>
          <p class="row">
            <StatusLabel status={task.status} isLive={running && card !== undefined && groupOf(card) === 'running'} />
            <span class="id">{taskId}</span>
            {task.archived && <span class="tag">Archived</span>}
          </p>
          <h2>{title}</h2>
          {!question && task.reason && (
            <p class="hint prose">
              <Message text={task.reason} />
            </p>
          )}
          {proofText(task) && <p class="asking prose">{proofText(task)}</p>}
        </div>
        {!task.archived && <TaskActions task={task} />}
      </header>
      <div class="body">
        {question && (
          <QuestionForm key={roundOf(question)} question={question} work={isApproval(question) ? task : undefined} />
        )}
        <FlowSteps task={task} card={card} />
        <TaskTabs task={task} />
      </div>
      <aside>
        <Panel title="About">
          {texts.map((text) => (
            <p key={text} class="prose">
              {text}
            </p>
          ))}
          <dl>
            <Fact label="Criteria" items={toList(details.acceptance_criteria)} />
            <Fact
              label="Mode"
              items={toList([details.suggested_mode, details.tier, details.runner].filter(Boolean).join(', '))}
            />
            <Fact
              label="Verify"
              items={toList(details.verify).map((command) => <code key={command}>{command}</code>)}
            />
            <Links label="After" ids={task.dependencies ?? []} />
            <Links label="Needed by" ids={task.dependents} />
            <Links label="Part of" ids={toList(task.parentTaskId)} />
            <Links label="Subtasks" ids={task.children} />
            <Fact
              label="Commit"
              items={toList(progress?.commit).map((commit) => <code key={commit}>{commit.slice(0, 10)}</code>)}
            />
            <Fact label="Verdict" items={toList(task.validation_result)} />
            <Fact label="Assumptions" items={progress?.assumptions ?? []} />
            <Fact
              label="Findings"
              items={(progress?.findings ?? []).map(({ severity, detail }) => `${severity}: ${detail}`)}
            />
          </dl>
          {context && (
            <Fold title="Context">
              <Verbatim text={context} />
            </Fold>
          )}
        </Panel>
        <Panel title="Spend" aside={<strong>{dollars(task.spend)}</strong>}>
          <Shares table={task.spend.by_mode} />
          {task.spend.tokens > 0 && (
            <p class="hint">
              {task.spend.tokens.toLocaleString()} tokens on{' '}
              {Object.keys(task.spend.by_model).join(', ') || 'an unnamed model'}
            </p>
          )}
        </Panel>
      </aside>
    </div>
  );
}

function TaskActions({ task }: { task: TaskPage }): JSX.Element {
  const { act, running, byId } = useProject();
  const { taskId: id, status, priority = 'P3' } = task;
  const mayRetry =
    status !== 'Pending' && status !== 'Implemented' && (status !== 'In Progress' || task.remedy !== undefined);
  return (
    <div class="row orders">
      {!isClosed(task) && (
        <select
          aria-label="Priority"
          value={priority}
          onChange={({ currentTarget }) => act({ type: 'prioritise', id, priority: currentTarget.value })}
        >
          <PriorityOptions />
        </select>
      )}
      {!running && byId.get(id)?.ready && (
        <ActionButton icon={Play} action={{ type: 'start', only: id }}>
          Run only this
        </ActionButton>
      )}
      {mayRetry && (
        <ActionButton icon={RotateCcw} action={{ type: 'retry', id }}>
          {isDone(task) ? 'Run again' : 'Retry'}
        </ActionButton>
      )}
      {!isClosed(task) && (
        <ActionButton icon={Ban} action={{ type: 'cancel', id }}>
          Cancel task
        </ActionButton>
      )}
    </div>
  );
}

export function PriorityOptions(): JSX.Element {
  const names = { P1: 'first', P2: 'high', P3: 'normal', P4: 'last' };
  return (
    <>
      {Object.entries(names).map(([priority, name]) => (
        <option key={priority} value={priority}>
          {priority}, {name}
        </option>
      ))}
    </>
  );
}

function Links({ label, ids }: { label: string; ids: readonly string[] }): JSX.Element | null {
  const links = ids.slice(0, MOST_LINKS).map((id) => <TaskLink key={id} taskId={id} />);
  return (
    <Fact label={label} items={ids.length > MOST_LINKS ? [...links, `and ${ids.length - MOST_LINKS} more`] : links} />
  );
}

function Fact({ label, items }: { label: string; items: readonly ComponentChildren[] }): JSX.Element | null {
  return items.length === 0 ? null : (
    <div>
      <dt>{label}</dt>
      {items.map((item, index) => (
        <dd key={index}>{item}</dd>
      ))}
    </div>
  );
}
