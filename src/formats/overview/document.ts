import type { Parsed, Problem, ValueProblem } from '../../base/problem.ts';
import type { Overview } from '../../generated/formats.ts';
import { encode } from '../encoding.ts';
import { printValue, type TextStyle } from '../json/print.ts';
import { convertedText } from './convert.ts';
import type { OverviewLayout } from './layout.ts';
import { OVERVIEW_FILE } from './layout.ts';
import { type ReadOptions, readOverview } from './read.ts';
import { splicedText } from './splice.ts';
import { OverviewText } from './text.ts';

/** A plan and its file's bytes. Treat both as read-only, because a splice finds changes by comparing. */
export interface OverviewDocument {
  /** Canonical: every dependency and parent is an exact id, and unknown keys are kept. */
  readonly overview: Overview;
  readonly layout: OverviewLayout;
  readonly bytes: Buffer;
  readonly text: OverviewText;
  locate(problem: ValueProblem, severity?: Problem['severity']): Problem;
}

export function parseOverview(bytes: Buffer, options: ReadOptions = {}): Parsed<OverviewDocument> {
  const read = readOverview(bytes, options);
  return read.ok ? { ...read, value: documentOf(read.value.text, read.value.overview, bytes) } : read;
}

/**
 * Returns the document for `next`, with only the differences changed in the text. Tasks keep the file's order, and new
 * ones go at the end. If nothing differs, it returns the same document.
 */
export function spliceOverview(document: OverviewDocument, next: Overview): OverviewDocument {
  const spliced = splicedText(document.text, document.overview, next);
  return spliced ? documentOf(spliced.text, spliced.overview) : document;
}

/** The same plan in the current layout and key names; the same document if it has them already. */
export function convertOverview(document: OverviewDocument): OverviewDocument {
  const text = convertedText(document.text, document.overview);
  return text ? documentOf(text, document.overview) : document;
}

export function newOverview(overview: Overview): OverviewDocument {
  const style: TextStyle = { text: '', lineEnd: '\n', step: '  ', gap: ' ', asciiOnly: false };
  const source = {
    text: `${printValue(style, overview, '')}\n`,
    root: 0,
    encoding: { name: 'utf-8', bom: false },
  } as const;
  return documentOf(new OverviewText(OVERVIEW_FILE, source, { layout: 'current', key: 'tasks' }), overview);
}

function documentOf(text: OverviewText, overview: Overview, bytes = encode(text.source)): OverviewDocument {
  const locate: OverviewDocument['locate'] = (problem, severity) => text.locate({ ...problem, severity });
  return { overview, layout: text.holder.layout, bytes, text, locate };
}
