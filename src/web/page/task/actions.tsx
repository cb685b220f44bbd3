import { Ban, Pencil, Play, RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { SerialQueue } from '../../../base/serial-queue.ts';
import { plural } from '../../../base/text.ts';
import { isClosed, isDone } from '../../../core/plan/statuses.ts';
import type { EditableTask, TaskPage } from '../../protocol.ts';
import { Form } from '../form.tsx';
import { EditForm, PriorityOptions } from '../forms.tsx';
import { ActionButton, Some, TaskLine } from '../parts.tsx';
import { questionFor, subtasksOf, useProject } from '../project.ts';

export function TaskActions({ task }: { task: TaskPage }): JSX.Element {
  const project = useProject();
  const { taskId: id, status, editable } = task;
  // An edit holds its task, so that its form stays open with the user's words if the task starts meanwhile.
  const [form, openForm] = useState<EditableTask | 'cancel'>();
  const close = (): void => openForm(undefined);
  const open = subtasksOf(project, id).filter((subtask) => !isClosed(subtask));
  const mayRetry =
    questionFor(project, id)?.kind !== 'plan' &&
    status !== 'Pending' &&
    status !== 'Implemented' &&
    (status !== 'In Progress' || task.remedy !== undefined);
  return (
    <div class="row orders">
      {!isClosed(task) && <Priority id={id} />}
      {!project.running && project.byId.get(id)?.ready && (
        <ActionButton icon={Play} action={{ type: 'start', only: id }}>
          Run only this
        </ActionButton>
      )}
      {editable && (
        <button type="button" onClick={() => openForm(editable)}>
          <Pencil /> Edit
        </button>
      )}
      {mayRetry && (
        <ActionButton icon={RotateCcw} action={{ type: 'retry', id }}>
          {isDone(task) ? 'Run again' : 'Retry'}
        </ActionButton>
      )}
      {!isClosed(task) &&
        (open.length > 0 ? (
          <button type="button" onClick={() => openForm('cancel')}>
            <Ban /> Cancel task
          </button>
        ) : (
          <ActionButton icon={Ban} action={{ type: 'cancel', id }}>
            Cancel task
          </ActionButton>
        ))}
      {typeof form === 'object' && <EditForm task={form} close={close} />}
      {form === 'cancel' && (
        <Form
          title={`Cancel it and its ${plural(open.length, 'open subtask')}?`}
          submit="Cancel them all"
          action={{ type: 'cancel', id }}
          close={close}
        >
          <div class="links">
            <Some name="cancelled" items={open}>
              {({ taskId }) => <TaskLine key={taskId} taskId={taskId} />}
            </Some>
          </div>
          <p class="hint">Retry brings them back.</p>
        </Form>
      )}
    </div>
  );
}

/** Shows the user's choice at once, so that a second key press goes on from the first. The choices are sent in order. */
function Priority({ id }: { id: string }): JSX.Element {
  const { act, byId } = useProject();
  const saved = byId.get(id)?.priority;
  const queue = useMemo(() => new SerialQueue(), []);
  const [chosen, setChosen] = useState<{ priority: string; isSent?: boolean }>();
  if (chosen?.isSent && chosen.priority === saved) setChosen(undefined);
  const choose = async (priority: string): Promise<void> => {
    const choice = { priority };
    setChosen(choice);
    const isTaken = await queue.take(() => act({ type: 'prioritise', id, priority }));
    setChosen((now) => (now !== choice ? now : isTaken ? { priority, isSent: true } : undefined));
  };
  return (
    <select
      aria-label="Priority"
      value={chosen?.priority ?? saved}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      <PriorityOptions />
    </select>
  );
}
