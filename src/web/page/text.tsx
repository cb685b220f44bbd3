import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { revealed } from '../../base/text.ts';
import { Fold } from './parts.tsx';

/** Past this many lines, a file's change starts folded. */
const OPEN_LINES = 400;

/** Text as it was written. If it holds a patch, that is marked as one. */
export function Verbatim({ text }: { text: string }): JSX.Element {
  const whole = text.trimEnd();
  return /^@@ .* @@|^-.*\n\+/m.test(text) ? <Lines lines={whole.split('\n')} /> : <pre>{revealed(whole)}</pre>;
}

/** Stays at its end as it grows, unless the reader has scrolled up. */
export function Output({ text }: { text: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const note = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: HTMLElement }): void => {
    follows.current = scrollHeight - scrollTop - clientHeight < 24;
  };
  return (
    <pre class="output" ref={box} onScroll={note}>
      {text}
    </pre>
  );
}

export function Diff({ diff, note }: { diff: string; note?: string }): JSX.Element {
  const files = diff.split(/^(?=diff --git )/m).filter(Boolean);
  return (
    <div class="diff">
      {files.map((file, index) => {
        const [header = '', ...rest] = file.trimEnd().split('\n');
        const firstHunk = rest.findIndex((line) => line.startsWith('@@'));
        const lines = rest.slice(Math.max(0, firstHunk));
        // A new mode, a rename or a deletion is part of what is being approved.
        const facts = rest
          .slice(0, Math.max(0, firstHunk))
          .filter((line) => !/^(index |--- |\+\+\+ |similarity |new file mode 100644)/.test(line));
        const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
        const title = (
          <>
            <code>{/^diff --git a\/(.*) b\/\1$/.exec(header)?.[1] ?? header.replace('diff --git ', '')}</code>
            <span class="tally">
              <span class="good">+{count('+')}</span> <span class="bad">−{count('-')}</span>
            </span>
          </>
        );
        return (
          <Fold key={header} title={title} open={lines.length <= OPEN_LINES && index < 20}>
            <Lines lines={[...facts, ...lines]} />
          </Fold>
        );
      })}
      {note && <p class="hint">{note}</p>}
    </div>
  );
}

function Lines({ lines }: { lines: readonly string[] }): JSX.Element {
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
  return (
    <pre class="lines">
      {lines.map((line, index) => (
        <span key={index} class={kinds[line.charAt(0)]}>
          {revealed(line) || ' '}
        </span>
      ))}
    </pre>
  );
}
