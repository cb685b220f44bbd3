export function toList(value: string | readonly string[] | undefined): readonly string[] {
  if (value === undefined) return [];
  return (typeof value === 'string' ? [value] : value).filter((item) => item.trim() !== '');
}

/** The first line, cut to `most` characters. */
export function headline(text: string, most = 200): string {
  const line = text.trim().split(/\r?\n/, 1)[0] ?? '';
  return line.length <= most ? line : `${line.slice(0, most - 1).toWellFormed()}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b, c and 4 more" */
export function someOf(items: readonly string[], most = 3): string {
  const rest = items.length - most;
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
