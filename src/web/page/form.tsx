import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from '../../base/problem.ts';
import type { Action } from '../protocol.ts';
import { isSubmitKey, Problems } from './parts.tsx';
import { keep, kept, useKept } from './place.ts';
import { useProject } from './project.ts';
import { send } from './server.ts';

interface Field {
  value: string;
  onInput(event: { currentTarget: { value: string } }): void;
}

/** A form's values, which are kept until `clear`. `field` gives the attributes of the control for one. */
export function useFields<Name extends string>(
  key: string,
  initial: Record<Name, string>,
): { values: Record<Name, string>; field(name: Name): Field; clear(): void } {
  // Only what was typed is kept, so that the other fields follow `initial`.
  const values = { ...initial, ...useKept<Partial<typeof initial>>(key, {})[0] };
  return {
    values,
    field: (name) => ({
      value: values[name],
      onInput: ({ currentTarget }) => keep(key, { ...kept<object>(key), [name]: currentTarget.value }),
    }),
    clear: () => keep(key, undefined),
  };
}

interface FormProps {
  title: string;
  submit: string;
  /** Without it, there is nothing to submit yet. */
  action?: Action;
  /** What the button says while the action is under way. */
  busy?: string;
  isWide?: boolean;
  close(): void;
  onDone?(): void;
  children: ComponentChildren;
}

/** A dialog that is open for as long as it is rendered. A refusal shows in it until the user types again. */
export function Form({ title, submit, action, busy, isWide, close, onDone, children }: FormProps): JSX.Element {
  const { tell } = useProject();
  const dialog = useRef<HTMLDialogElement>(null);
  const [problems, setProblems] = useState<Problem[]>();
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    tell(undefined);
  }, []);
  // The dialog closes itself first, which gives the focus back to what opened it.
  const leave = (): void => {
    dialog.current?.close();
    close();
  };
  const post = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy || !action) return;
    setBusy(true);
    setProblems(undefined);
    const reply = await send(action);
    setBusy(false);
    if (!reply.ok) return dialog.current?.open ? setProblems(reply.problems) : tell(reply.problems);
    onDone?.();
    leave();
    tell(reply.value.message);
  };
  return (
    <dialog ref={dialog} class={isWide ? 'wide' : ''} onClose={close} aria-label={title}>
      <form
        onSubmit={post}
        onInput={() => setProblems(undefined)}
        onKeyDown={(event) => isSubmitKey(event) && event.currentTarget.requestSubmit()}
      >
        <h2>{title}</h2>
        {children}
        {problems && (
          <div class="banner bad" role="alert">
            <Problems problems={problems} />
          </div>
        )}
        <div class="row">
          <button type="button" class="last" onClick={leave}>
            Close
          </button>
          <button type="submit" class="primary" aria-disabled={isBusy || !action}>
            {(isBusy && busy) || submit}
          </button>
        </div>
      </form>
    </dialog>
  );
}
