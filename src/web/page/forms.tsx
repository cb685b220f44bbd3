import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { dollars } from '../../core/report/spend.ts';
import type { Action } from '../protocol.ts';
import { isSubmitKey, Problems } from './parts.tsx';
import { useProject } from './project.ts';
import { send } from './server.ts';
import { PriorityOptions } from './task.tsx';

interface Shown {
  isOpen: boolean;
  close(): void;
}

export function RequestForm(shown: Shown): JSX.Element {
  const { running, tasks, catalog } = useProject();
  const ready = tasks.filter((task) => task.ready).length;
  const budget =
    catalog.budget_usd === undefined ? '' : ` with a budget of ${dollars({ cost_usd: catalog.budget_usd })}`;
  return (
    <Form {...shown} type="request" title="New request" submit={running ? 'Submit' : 'Submit and run'}>
      <label>
        What do you want done?
        <textarea name="text" rows={5} required placeholder="Add a --json flag, and document it" />
      </label>
      <p class="hint">
        {running
          ? 'The run that is under way takes it up.'
          : `This starts a run${budget}${ready > 0 && !catalog.manual ? `, which also takes up the ${plural(ready, 'task')} now ready` : ''}.`}{' '}
        If it needs a plan, you approve that first.
      </p>
    </Form>
  );
}

export function AddForm(shown: Shown): JSX.Element {
  const { catalog } = useProject();
  const options = (names: string[]): JSX.Element[] =>
    names.map((name) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  return (
    <Form {...shown} type="add" title="Add a task" submit="Add">
      <label>
        Description
        <textarea name="description" rows={3} required placeholder="Add a login form" />
      </label>
      <div class="fields">
        <label>
          Mode
          <select name="mode">
            <option value="">{catalog.default_mode} (default)</option>
            {options(catalog.modes)}
          </select>
        </label>
        <label>
          Flow
          <select name="flow">
            <option value="">One step</option>
            {options(catalog.flows)}
          </select>
        </label>
        <label>
          Priority
          <select name="priority">
            <option value="">Default</option>
            <PriorityOptions />
          </select>
        </label>
        <label>
          After
          <input name="after" placeholder="010, 020" autocomplete="off" />
        </label>
      </div>
    </Form>
  );
}

/** It stays in the page while it is closed, and keeps what was typed until that has been accepted. */
function Form({
  isOpen,
  close,
  type,
  title,
  submit,
  children,
}: Shown & { type: Action['type']; title: string; submit: string; children: ComponentChildren }): JSX.Element {
  const { tell } = useProject();
  const dialog = useRef<HTMLDialogElement>(null);
  const [problems, setProblems] = useState<Problem[]>();
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);

  const post = async (event: Event & { currentTarget: HTMLFormElement }): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    const form = event.currentTarget;
    const fields = [...new FormData(form)].filter(([, value]) => String(value).trim() !== '');
    setBusy(true);
    const reply = await send({ type, ...Object.fromEntries(fields) } as Action);
    setBusy(false);
    setProblems(reply.ok ? undefined : reply.problems);
    if (!reply.ok) return;
    form.reset();
    close();
    tell(reply.value.message);
  };
  return (
    <dialog ref={dialog} onClose={close} aria-label={title}>
      <form onSubmit={post} onKeyDown={(event) => isSubmitKey(event) && event.currentTarget.requestSubmit()}>
        <h2>{title}</h2>
        {children}
        {problems && (
          <div class="banner bad" role="alert">
            <Problems problems={problems} />
          </div>
        )}
        <div class="row">
          <button type="button" class="last" onClick={close}>
            Close
          </button>
          <button type="submit" class="primary" aria-disabled={isBusy}>
            {submit}
          </button>
        </div>
      </form>
    </dialog>
  );
}
