import { Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../base/text.ts';
import type { EditableTask } from '../protocol.ts';
import { Form, useFields } from './form.tsx';
import { TaskPicker } from './picker.tsx';
import { useProject } from './project.ts';

type Closing = { close(): void };

export function RequestForm({ close }: Closing): JSX.Element {
  const { running, tasks, catalog } = useProject();
  const { values, field, clear } = useFields('request', { text: '', budget: '' });
  const ready = catalog.manual ? 0 : tasks.filter((task) => task.ready).length;
  return (
    <Form
      title="New request"
      submit={running ? 'Submit' : 'Submit and run'}
      action={{ type: 'request', text: values.text, budget: (!running && values.budget.trim()) || undefined }}
      close={close}
      onDone={clear}
    >
      <label>
        What do you want done?
        <textarea {...field('text')} rows={5} placeholder="Add a --json flag, and document it" />
      </label>
      {!running && (
        <label class="budget">
          Budget of the run, in dollars
          <input {...field('budget')} inputMode="decimal" placeholder={catalog.budget_usd?.toFixed(2)} />
        </label>
      )}
      <p class="hint">
        {running
          ? 'The run that is under way takes it up.'
          : `This starts a run${ready > 0 ? `, which also takes up the ${plural(ready, 'task')} now ready` : ''}.`}{' '}
        If it needs a plan, you approve that first.
      </p>
    </Form>
  );
}

/** Starts a run with a budget of the user's choice. */
export function BudgetForm({ submit }: { submit: string }): JSX.Element {
  const { act, catalog } = useProject();
  const [budget, setBudget] = useState('');
  const start = (event: Event): void => {
    event.preventDefault();
    void act({ type: 'start', budget: budget.trim() || undefined });
  };
  return (
    <form class="row" onSubmit={start}>
      <label class="budget">
        New budget, in dollars
        <input
          value={budget}
          inputMode="decimal"
          placeholder={catalog.budget_usd?.toFixed(2)}
          onInput={({ currentTarget }) => setBudget(currentTarget.value)}
        />
      </label>
      <button type="submit">
        <Play /> {submit}
      </button>
    </form>
  );
}

export function AddForm({ close }: Closing): JSX.Element {
  const { catalog } = useProject();
  const { values, field, clear } = useFields('add', { description: '', mode: '', flow: '', priority: '', after: '' });
  const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim() !== ''));
  const options = (names: string[]): JSX.Element[] =>
    names.map((name) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  return (
    <Form
      title="Add a task"
      submit="Add"
      action={{ type: 'add', ...given, description: values.description }}
      close={close}
      onDone={clear}
    >
      <label>
        Description
        <textarea {...field('description')} rows={3} placeholder="Add a login form" />
      </label>
      <div class="fields">
        <label>
          Mode
          <select {...field('mode')}>
            <option value="">{catalog.default_mode} (default)</option>
            {options(catalog.modes)}
          </select>
        </label>
        <label>
          Flow
          <select {...field('flow')}>
            <option value="">One step</option>
            {options(catalog.flows)}
          </select>
        </label>
        <label>
          Priority
          <select {...field('priority')}>
            <option value="">Default</option>
            <PriorityOptions />
          </select>
        </label>
      </div>
      <TaskPicker {...field('after')} />
    </Form>
  );
}

export function EditForm({ task: newest, close }: Closing & { task: EditableTask }): JSX.Element {
  // The form holds to the version that the user opened, so that the server can tell of an edit made meanwhile.
  const [{ taskId: id, description, details, criteria, dependencies, digest }] = useState(newest);
  const initial = {
    description,
    details: details ?? '',
    criteria: criteria.join('\n'),
    after: [...dependencies, ''].join('\n'),
  };
  const { values, field, clear } = useFields(`edit ${id}`, initial);
  const changed = Object.entries(values).filter(([name, value]) => value !== initial[name as keyof typeof initial]);
  return (
    <Form
      title={`Edit ${id}`}
      submit="Save"
      action={{ type: 'edit', id, was: digest, ...Object.fromEntries(changed) }}
      close={close}
      onDone={clear}
    >
      <label>
        Description
        <textarea {...field('description')} rows={3} />
      </label>
      {details !== undefined && (
        <label>
          Details
          <textarea {...field('details')} rows={4} />
        </label>
      )}
      <label>
        Criteria, one on each line
        <textarea {...field('criteria')} rows={4} placeholder="What must be true afterwards" />
      </label>
      <TaskPicker {...field('after')} except={id} />
    </Form>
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
