import { Fragment, type JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Verbatim } from '../text.tsx';
import { colour, type Token } from './colours.ts';
import { commentKey, placeOf, removeComments, setComment, useComments } from './comments.tsx';
import { type FileChange, type Line, type Row, rowsOf } from './patch.ts';

const BLOCK_ROWS = 100;
const ROW_PIXELS = 20;
const SIGNS = { added: '+', removed: '−', same: '', note: '' };

interface DiffProps {
  taskId: string;
  file: FileChange;
  isSplit: boolean;
  /** Rows are drawn only as they come near the window. */
  isLazy: boolean;
}

export function FileDiff(props: DiffProps): JSX.Element {
  const { file, isSplit } = props;
  const blocks = useMemo(
    () =>
      file.hunks.flatMap((hunk) => {
        const rows = rowsOf(hunk, isSplit);
        return Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, index) => ({
          title: index === 0 ? hunk.title : undefined,
          rows: rows.slice(index * BLOCK_ROWS, (index + 1) * BLOCK_ROWS),
        }));
      }),
    [file, isSplit],
  );
  if (file.raw) return <Verbatim text={file.raw} />;
  return (
    <div class={isSplit ? 'hunks split' : 'hunks'}>
      {blocks.map(({ title, rows }, index) => (
        <Fragment key={index}>
          {title && <p class="hunk">{title}</p>}
          <Block {...props} rows={rows} isFirst={index === 0} />
        </Fragment>
      ))}
    </div>
  );
}

function Block({ taskId, file, rows, isFirst, isLazy }: DiffProps & { rows: Row[]; isFirst: boolean }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(!isLazy);
  const comments = useComments(taskId);
  useEffect(() => {
    if (isNear || !box.current) return;
    const observer = new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && setNear(true), {
      rootMargin: '800px',
    });
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isNear]);
  // The same elements are given again while a comment is typed, so that they are not compared.
  const drawn = useMemo(() => {
    const tokens = colour(isNear ? linesIn(rows.flat()) : [], file.path);
    return (isNear ? rows : []).map((row, index) => (
      <div key={index} class="line-row">
        {row.map((line, side) => (
          <Cell
            key={side}
            taskId={taskId}
            file={file}
            line={line}
            tokens={line && tokens.get(line)}
            numbers={row.length === 1 ? [line?.before, line?.after] : [side === 0 ? line?.before : line?.after]}
            isTabStop={isFirst && index === 0}
          />
        ))}
      </div>
    ));
  }, [rows, isNear]);
  return (
    <div ref={box} style={{ height: isNear ? undefined : `${rows.length * ROW_PIXELS}px` }}>
      {drawn.flatMap((row, index) => [
        row,
        ...linesIn(rows[index] ?? []).flatMap((line) => {
          const key = commentKey(taskId, file, line);
          const comment = comments[key];
          return comment ? (
            <div key={key} class="comment">
              <span class="hint">{line.after === undefined ? `Old line ${line.before}` : `Line ${line.after}`}</span>
              <textarea
                aria-label={`Comment on ${comment.place}`}
                placeholder="What should change here?"
                rows={2}
                value={comment.text}
                onInput={({ currentTarget }) => setComment(key, { ...comment, text: currentTarget.value })}
                onKeyDown={(event) => event.key === 'Escape' && !comment.text && removeComments(key)}
              />
              <button type="button" class="plain" onClick={() => removeComments(key)}>
                Remove
              </button>
            </div>
          ) : (
            []
          );
        }),
      ])}
    </div>
  );
}

function linesIn(cells: Row): Line[] {
  return [...new Set(cells)].filter((line) => line !== undefined);
}

interface CellProps extends Pick<DiffProps, 'taskId' | 'file'> {
  line?: Line;
  tokens?: Token[];
  numbers: (number | undefined)[];
  /** Tab stops once in a file, and the arrow keys go from line to line. */
  isTabStop: boolean;
}

function Cell({ taskId, file, line, tokens = [], numbers, isTabStop }: CellProps): JSX.Element {
  if (!line || line.kind === 'note') return <div class="line blank">{line?.text}</div>;
  const place = placeOf(file, line);
  const comment = async ({ currentTarget }: { currentTarget: HTMLElement }): Promise<void> => {
    const find = (): HTMLElement | null | undefined =>
      currentTarget.closest('.hunks')?.querySelector(`textarea[aria-label="${CSS.escape(`Comment on ${place}`)}"]`);
    if (!find())
      setComment(commentKey(taskId, file, line), {
        place,
        code: line.text,
        text: '',
        author: file.part ?? taskId,
        page: taskId,
      });
    await new Promise(requestAnimationFrame);
    find()?.focus();
  };
  return (
    <div class={`line ${line.kind}`}>
      <button
        type="button"
        class="numbers"
        aria-label={`Add a comment on ${place}`}
        tabIndex={isTabStop ? 0 : -1}
        onClick={comment}
        onKeyDown={moveByArrow}
      >
        {numbers.map((number, index) => (
          <span key={index}>{number}</span>
        ))}
      </button>
      <span class="sign">{SIGNS[line.kind]}</span>
      <code>
        {tokens.map(({ text, classes }, index) =>
          classes ? (
            <span key={index} class={classes}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </code>
    </div>
  );
}

function moveByArrow(event: KeyboardEvent): void {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!by) return;
  const button = event.currentTarget as HTMLElement;
  const all = [...(button.closest('.hunks')?.querySelectorAll<HTMLElement>('.numbers') ?? [])];
  all[all.indexOf(button) + by]?.focus();
  event.preventDefault();
}
