import { FileQuestion } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { headline } from '../../../base/text.ts';
import { isDone } from '../../../core/plan/statuses.ts';
import { dollars } from '../../../core/report/spend.ts';
import { timeText } from '../../../core/report/time-spent.ts';
import { Empty, Panel, Problems, StatusLabel, TaskLink } from '../parts.tsx';
import { PlanGraph } from '../plan/graph.tsx';
import { questionFor, roundOf, useProject } from '../project.ts';
import { isApproval, QuestionForm, showsReview } from '../question.tsx';
import { ProofLabel } from '../review/proof.tsx';
import { Review } from '../review/review.tsx';
import { MessageBox } from '../task/message-box.tsx';
import { useTask } from '../task/use-task.ts';
import { PullButton, PullLink } from './pull-request.tsx';

/** One request: its own graph, and the whole change that its tasks and revisions made. */
export function RequestPage({ id }: { id: string }): JSX.Element | null {
  const project = useProject();
  const { byId, request_list: requests } = project;
  const reply = useTask(id, true);
  const task = reply?.ok ? reply.value : undefined;
  const family = useMemo(() => {
    const revised = new Map(requests.map((request) => [request.id, request.revises]));
    return (task?.family ?? []).map((saved) => {
      const card = byId.get(saved.taskId) ?? saved;
      const earlier = revised.get(card.taskId);
      // A revision is drawn after the work that it follows up.
      return earlier === undefined ? card : { ...card, dependencies: [...card.dependencies, earlier] };
    });
  }, [task, byId]);
  if (!task) {
    return reply && !reply.ok ? (
      <Empty icon={FileQuestion} title="This request cannot be shown">
        <Problems problems={reply.problems} />
        <a href="#/requests">Back to the requests</a>
      </Empty>
    ) : null;
  }
  const { taskId, description = '', status } = task;
  const request = requests.find((one) => one.id === taskId);
  const question = questionFor(project, taskId);
  const time = timeText(task.time);
  const title = headline(description, 160);
  const isReviewed = question && showsReview(question, task);
  return (
    <div class="task whole">
      <header>
        <div>
          <p class="row facts">
            <StatusLabel status={status} />
            {isDone(task) && !request?.answer && <ProofLabel {...task} />}
            <PullLink url={request?.pull_url} />
            {request && <span class="hint">{dollars(request.spend)}</span>}
            {time && <span class="hint">Time: {time}</span>}
            <TaskLink taskId={taskId} />
          </p>
          <h2>{title}</h2>
          {description.trim() !== title && <p class="prose hint">{description.trim()}</p>}
        </div>
        {task.proofs.length > 0 && task.diff !== '' && !task.archived && <PullButton />}
      </header>
      <div class="body">
        {question && (
          <QuestionForm key={roundOf(question)} question={question} work={isApproval(question) ? task : undefined} />
        )}
        {request?.answer && (
          <Panel title="Answer">
            <p class="prose">{task.result?.summary ?? request.answer}</p>
          </Panel>
        )}
        <PlanGraph tasks={family} isCompact />
        {!isReviewed && (
          <Panel title="Change">
            {!request?.answer || task.diff ? <Review task={task} /> : <p class="hint">It changed nothing.</p>}
            <MessageBox task={task} />
          </Panel>
        )}
      </div>
    </div>
  );
}
