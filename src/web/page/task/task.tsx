import { FileQuestion } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { headline, stringsIn, toList } from '../../../base/text.ts';
import { proofText } from '../../../core/report/proof.ts';
import { dollars } from '../../../core/report/spend.ts';
import { timeText } from '../../../core/report/time-spent.ts';
import type { TaskPage } from '../../protocol.ts';
import { Shares } from '../activity.tsx';
import { Empty, Fold, Message, Panel, Problems, Some, StatusLabel, TaskLine } from '../parts.tsx';
import { useRoute } from '../place.ts';
import { groupOf, questionFor, requestLink, roundOf, useProject } from '../project.ts';
import { isApproval, QuestionForm, showsReview } from '../question.tsx';
import { Verbatim } from '../text.tsx';
import { TaskActions } from './actions.tsx';
import { FlowSteps } from './flow.tsx';
import { TaskTabs } from './tabs.tsx';
import { useTask } from './use-task.ts';

export function Task({ id }: { id: string }): JSX.Element | null {
  const project = useProject();
  const { byId, running } = project;
  const card = byId.get(id);
  const showsDiff = useRoute().params.get('tab') === 'Diff';
  const reply = useTask(id, showsDiff);
  const task = reply?.ok ? reply.value : undefined;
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
  const reason = card?.reason ?? task.reason;
  const context = stringsIn(details.context).join('\n\n');
  return (
    <div class={showsDiff || (question && showsReview(question, task)) ? 'task whole' : 'task'}>
      <header>
        <div>
          <p class="row">
            <StatusLabel status={task.status} isLive={running && card !== undefined && groupOf(card) === 'running'} />
            <span class="id">{taskId}</span>
            {task.archived && <span class="tag">Archived</span>}
            {progress?.origin === 'request' && (
              <a class="status" href={requestLink(taskId)}>
                The whole request
              </a>
            )}
          </p>
          <h2>{title}</h2>
          {!question && reason && (
            <p class="hint prose">
              <Message text={reason} />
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
            <Links task={task} label="After" ids={task.dependencies ?? []} />
            <Links task={task} label="Needed by" ids={task.dependents} />
            <Links task={task} label="Part of" ids={toList(task.parentTaskId)} />
            <Links task={task} label="Subtasks" ids={task.children} />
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
          {timeText(task.time) && <p class="hint">Time: {timeText(task.time)}</p>}
        </Panel>
      </aside>
    </div>
  );
}

function Links({ label, ids, task }: { label: string; ids: readonly string[]; task: TaskPage }): JSX.Element | null {
  return ids.length === 0 ? null : (
    <div>
      <dt>{label}</dt>
      <dd class="links">
        <Some name={label} items={ids}>
          {(id) => <TaskLine key={id} taskId={id} known={task.family} />}
        </Some>
      </dd>
    </div>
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
