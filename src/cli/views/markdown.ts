import { oneLine } from '../../base/text.ts';

export function section(title: string, lines: readonly string[]): string | undefined {
  return lines.length > 0 ? `## ${title}\n\n${lines.join('\n')}` : undefined;
}

/**
 * Escapes text as one line of Markdown. Mentions and issue numbers become code, or on GitHub `@name` would notify
 * someone and "fixes #1" would close an issue.
 */
export function text(words: string): string {
  return oneLine(words)
    .split(/((?<![\w`])@[\w/-]+|#\d+\b)/)
    .map((part, index) =>
      index % 2 === 1 ? `<code>${part.replaceAll('_', '\\_')}</code>` : part.replace(/[\\`*_[\]<>|~&$]/g, '\\$&'),
    )
    .join('')
    .replace(/^(?=[#+=-][\s#=-]*(\s|$))|(?<=^\d+)(?=[.)](\s|$))/, '\\');
}

export function code(words: string): string {
  return words.includes('`') ? `<code>${text(words)}</code>` : `\`${oneLine(words)}\``;
}
