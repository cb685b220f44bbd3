import { GitPullRequestArrow } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { PullPreview } from '../../protocol.ts';
import { Form } from '../form.tsx';
import { Problems } from '../parts.tsx';
import { useProject } from '../project.ts';
import { useFetched } from '../server.ts';

export function PullButton(): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        <GitPullRequestArrow /> Open pull request
      </button>
      {isOpen && <PullForm close={() => setOpen(false)} />}
    </>
  );
}

/** Nothing is pushed before its description has been seen. */
function PullForm({ close }: { close(): void }): JSX.Element {
  const { running } = useProject();
  const preview = useFetched<PullPreview>('pull', {});
  const [isDraft, setDraft] = useState(false);
  return (
    <Form
      title="Open pull request"
      submit="Push and open"
      busy="Checking and pushing…"
      action={preview?.ok ? { type: 'pull', as: isDraft ? 'draft' : 'ready' } : undefined}
      close={close}
      isWide
    >
      {!preview ? (
        <p class="hint">Writing the description…</p>
      ) : !preview.ok ? (
        <div class="banner bad" role="alert">
          <Problems problems={preview.problems} />
        </div>
      ) : (
        <>
          <p class="hint">
            From <code>{preview.value.branch}</code> into <code>{preview.value.base}</code>, with all the work on this
            branch
          </p>
          <div class="description">
            <h3>{preview.value.title}</h3>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: A box that scrolls must take the keyboard. */}
            <pre tabIndex={0}>{preview.value.body}</pre>
          </div>
          <label class="row">
            <input
              type="checkbox"
              checked={isDraft}
              onChange={({ currentTarget }) => setDraft(currentTarget.checked)}
            />
            As a draft
          </label>
          <p class="hint">
            {running && 'The run is stopped first. '}The commits are tidied and the checks run again, and their results
            go into the description. If a check fails, nothing is pushed.
          </p>
        </>
      )}
    </Form>
  );
}

export function PullLink({ url }: { url: string | undefined }): JSX.Element | null {
  return url && /^https?:\/\//.test(url) ? (
    <a class="status" href={url} target="_blank" rel="noreferrer">
      <GitPullRequestArrow /> Pull request {/\d+$/.test(url) && `#${url.split('/').at(-1)}`}
    </a>
  ) : null;
}
