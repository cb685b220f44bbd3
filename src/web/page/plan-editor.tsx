import { Pencil, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EditableTask } from '../protocol.ts';
import { Form } from './form.tsx';
import { EditForm } from './forms.tsx';
import { TaskLink } from './parts.tsx';
import { useProject } from './project.ts';

/** The tasks of a plan that waits for approval. Each can be edited or dropped. */
export function PlanEditor({ plan }: { plan: readonly EditableTask[] }): JSX.Element {
  const { byId } = useProject();
  return (
    <ol class="planned" aria-label="Planned tasks">
      {plan.map((task) => {
        const { taskId, description, details, criteria, dependencies, rights } = task;
        const { mode, status, parentTaskId } = byId.get(taskId) ?? {};
        const isNested = plan.some((other) => other.taskId === parentTaskId);
        return (
          <li key={taskId} aria-label={taskId}>
            <div class="row">
              <TaskLink taskId={taskId} />
              {mode && <span class="tag">{mode}</span>}
              {status === 'Pending' && <TaskEdits task={task} />}
            </div>
            <p class="prose words">{description}</p>
            {details && details !== description && <p class="prose">{details}</p>}
            <dl>
              <Facts label="Done when" items={criteria} />
              <Facts label="After" items={dependencies.map((id) => byId.get(id)?.description || id)} />
              <Facts label="Part of" items={isNested ? [byId.get(parentTaskId ?? '')?.description ?? ''] : []} />
              <Facts label="Rights" items={rights} />
            </dl>
          </li>
        );
      })}
    </ol>
  );
}

function Facts({ label, items }: { label: string; items: readonly string[] }): JSX.Element | null {
  return items.length === 0 ? null : (
    <div>
      <dt>{label}</dt>
      <dd class="prose">{items.join('\n')}</dd>
    </div>
  );
}

function TaskEdits({ task }: { task: EditableTask }): JSX.Element {
  const [form, openForm] = useState<'edit' | 'drop'>();
  const close = (): void => openForm(undefined);
  return (
    <div class="row last">
      <button type="button" class="plain" onClick={() => openForm('edit')}>
        <Pencil /> Edit
      </button>
      <button type="button" class="plain" onClick={() => openForm('drop')}>
        <Trash2 /> Drop
      </button>
      {form === 'edit' && <EditForm task={task} close={close} />}
      {form === 'drop' && (
        <Form title={`Drop ${task.taskId}?`} submit="Drop it" action={{ type: 'drop', id: task.taskId }} close={close}>
          <p>It is cancelled, with any subtasks. Tasks that came after it wait for what it waited for instead.</p>
        </Form>
      )}
    </div>
  );
}
