import { type JSX, options } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { revealed } from '../../base/text.ts';

/** Spells out the characters that hide or reorder text in every text node, so that no view can forget to. */
export function revealAllText(): void {
  options.vnode = (node: { props: unknown }) => {
    if (typeof node.props === 'string') node.props = revealed(node.props);
  };
}

/** Text as it was written. If it holds a patch, that is marked as one. */
export function Verbatim({ text }: { text: string }): JSX.Element {
  const whole = text.trimEnd();
  return /^@@ .* @@|^-.*\n\+/m.test(text) ? <Lines lines={whole.split('\n')} /> : <pre>{whole}</pre>;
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
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A box that scrolls must take the keyboard.
    <pre class="output" ref={box} onScroll={note} tabIndex={0}>
      {text}
    </pre>
  );
}

function Lines({ lines }: { lines: readonly string[] }): JSX.Element {
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
  return (
    <pre class="lines">
      {lines.map((line, index) => (
        <span key={index} class={kinds[line.charAt(0)]}>
          {line || ' '}
        </span>
      ))}
    </pre>
  );
}
