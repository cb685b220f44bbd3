import { Columns2, Rows2 } from 'lucide-preact';
import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../../base/text.ts';
import { isClosed, isDone } from '../../../core/plan/statuses.ts';
import type { TaskPage } from '../../protocol.ts';
import { Fold, Some } from '../parts.tsx';
import { useKept } from '../place.ts';
import { NARROW, taskLink, useProject } from '../project.ts';
import { FileDiff } from './file-diff.tsx';
import { type FileChange, readDiff } from './patch.ts';
import { ProofList } from './proof.tsx';

/** Up to this many lines are all drawn at once, so that the browser's search finds any of them. */
const EAGER_LINES = 1000;
const NO_CHANGE = 'It has no change in git.';

/** A task's whole change, with its files and its proof beside it. A click on a line's number starts a comment. */
export function Review({ task, pendingProof }: { task: TaskPage; pendingProof?: string }): JSX.Element {
  const { taskId, diff, diff_note: note, proofs } = task;
  const box = useRef<HTMLDivElement>(null);
  const [wantsSplit, setSplit] = useKept('side by side', false);
  const { files, remarks } = useMemo(() => readDiff(diff), [diff]);
  const isLazy = useMemo(() => diff.split('\n').length > EAGER_LINES, [diff]);
  const [isWide, setWide] = useState(innerWidth >= NARROW);
  useLayoutEffect(() => {
    const measure = (): void => setWide(innerWidth >= NARROW);
    addEventListener('resize', measure);
    return () => removeEventListener('resize', measure);
  }, []);
  if (diff === '' && proofs.length === 0 && pendingProof === undefined)
    return <p class="hint prose">{note ?? (isClosed(task) ? NO_CHANGE : 'It has changed nothing yet.')}</p>;
  const isSplit = wantsSplit && isWide;
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0);
  const goTo = (file: FileChange): void => {
    const summary = box.current?.querySelectorAll<HTMLElement>('.file > details > summary')[files.indexOf(file)];
    summary?.scrollIntoView();
    summary?.focus({ preventScroll: true });
  };
  return (
    <div class="review">
      <div class="beside">
        <ProofList task={task} pending={pendingProof} />
        {files.length > 0 && (
          <section class="file-list" aria-label="Files">
            <h3>
              {plural(new Set(files.map(({ path }) => path)).size, 'file')}{' '}
              <Tally added={sum('added')} removed={sum('removed')} />
            </h3>
            <Some name="files" items={files} most={40}>
              {(file) => (
                <button key={`${file.part} ${file.path}`} type="button" title={file.part} onClick={() => goTo(file)}>
                  <code>{file.path}</code> <Tally {...file} />
                </button>
              )}
            </Some>
          </section>
        )}
      </div>
      <div class="diff" ref={box}>
        {files.length > 0 ? (
          <div class="row">
            <span class="hint">Click a line's number to comment on it.</span>
            <span class="switch last">
              <button type="button" aria-pressed={!isSplit} onClick={() => setSplit(false)}>
                <Rows2 /> Unified
              </button>
              <button type="button" aria-pressed={isSplit} onClick={() => setSplit(true)}>
                <Columns2 /> Side by side
              </button>
            </span>
          </div>
        ) : (
          !note && <p class="hint">{NO_CHANGE}</p>
        )}
        {files.map((file, index) => (
          <Fragment key={`${file.part} ${file.path}`}>
            {file.part && file.part !== files[index - 1]?.part && <PartTitle taskId={file.part} proofs={proofs} />}
            <div class="file">
              <Fold title={<FileTitle file={file} />} open>
                <FileDiff taskId={taskId} file={file} isSplit={isSplit} isLazy={isLazy} />
              </Fold>
            </div>
          </Fragment>
        ))}
        {[...remarks, note].map(
          (text) =>
            text && (
              <p key={text} class="hint prose">
                {text}
              </p>
            ),
        )}
      </div>
    </div>
  );
}

/** The proof beside a diff is only of its finished parts, so any other says that it is not. */
function PartTitle({ taskId, proofs }: Pick<TaskPage, 'taskId' | 'proofs'>): JSX.Element {
  const card = useProject().byId.get(taskId);
  const proof = proofs.find((one) => one.taskId === taskId);
  return (
    <h3>
      <a href={taskLink(taskId)}>{proof?.title ?? (card?.description || taskId)}</a>
      {!proof && (
        <span class="tag asking">
          {card && isClosed(card) && !isDone(card) ? 'cancelled, and will not land' : 'not landed'}
        </span>
      )}
    </h3>
  );
}

function FileTitle({ file }: { file: FileChange }): JSX.Element {
  return (
    <>
      <code>{file.path}</code>
      {file.facts.map((fact) => (
        <span key={fact} class="tag">
          {fact}
        </span>
      ))}
      <Tally {...file} />
    </>
  );
}

function Tally({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="tally">
      <span class="good">+{added.toLocaleString()}</span> <span class="bad">−{removed.toLocaleString()}</span>
    </span>
  );
}
