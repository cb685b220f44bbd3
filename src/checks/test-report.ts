import type { Parser, Result } from 'tap-parser';

/** What a suite said about each of its tests. Skipped tests are in neither list, and names may repeat. */
export interface TestReport {
  passed: string[];
  failed: string[];
  /** How many tests ran. It is more than the lists hold if the suite gave only a summary line. */
  ran: number;
  /** False if the suite bailed out or stopped short of its plan. */
  complete: boolean;
}

interface XmlElement {
  [child: string]: XmlElement[] | string | undefined;
}

const SEPARATOR = ' > ';

/** Reads JUnit XML or TAP. Undefined if the text is neither, or names no test. */
export async function parseTestReport(text: string): Promise<TestReport | undefined> {
  const report = text.trimStart().startsWith('<') ? await parseJunit(text.trimStart()) : await parseTap(text);
  return report && report.passed.length + report.failed.length > 0
    ? { ...report, ran: report.passed.length + report.failed.length }
    : undefined;
}

async function parseJunit(text: string): Promise<TestReport | undefined> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    alwaysCreateTextNode: true,
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const report: TestReport = { passed: [], failed: [], ran: 0, complete: true };
  try {
    collectCases(parser.parse(text, true), [], report);
  } catch {
    return undefined;
  }
  return report;
}

function collectCases(element: XmlElement, suites: unknown[], report: TestReport): void {
  for (const group of childrenOf(element, 'testsuites')) collectCases(group, suites, report);
  for (const suite of childrenOf(element, 'testsuite')) collectCases(suite, [...suites, suite['@name']], report);
  for (const test of childrenOf(element, 'testcase')) {
    if (test.skipped) continue;
    const name = [...new Set([...suites, test['@classname'], test['@name']])].filter(Boolean).join(SEPARATOR);
    (test.failure || test.error ? report.failed : report.passed).push(name);
  }
}

function childrenOf(element: XmlElement, tag: string): XmlElement[] {
  const children = element[tag];
  return Array.isArray(children) ? children : [];
}

async function parseTap(text: string): Promise<TestReport | undefined> {
  // One command may run several suites. Lines that start with "ok" are not TAP by themselves: `go test` prints them.
  const streams = text.split(/^(?=TAP version \d+\s*$)/m).filter((part) => /^(TAP version |1\.\.)\d+/m.test(part));
  if (streams.length === 0) return undefined;
  const { Parser } = await import('tap-parser');
  const reports = streams.map((stream) => {
    const parser = new Parser();
    const report = collectPoints(parser);
    parser.end(stream);
    const points = stream.match(/^(not )?ok\b/gm)?.length ?? 0;
    const planned = parser.planEnd - parser.planStart + 1;
    return { ...report, complete: !parser.bailedOut && parser.planStart >= 0 && planned === points };
  });
  return {
    passed: reports.flatMap((report) => report.passed),
    failed: reports.flatMap((report) => report.failed),
    ran: 0,
    complete: reports.every((report) => report.complete),
  };
}

/** The lists fill as the parser reads. Subtests come first, and then the point that names their group. */
function collectPoints(parser: Parser): Pick<TestReport, 'passed' | 'failed'> {
  const report = { passed: [] as string[], failed: [] as string[] };
  let subtests: typeof report | undefined;
  parser.on('child', (child: Parser) => {
    subtests = collectPoints(child);
  });
  parser.on('assert', ({ ok, name, skip, todo, id }: Result) => {
    const { passed = [], failed = [] } = subtests ?? {};
    subtests = undefined;
    if (skip || todo) return;
    const title = name || `test ${id}`;
    for (const subtest of passed) report.passed.push(title + SEPARATOR + subtest);
    for (const subtest of failed) report.failed.push(title + SEPARATOR + subtest);
    if (!ok && failed.length === 0) report.failed.push(title);
    if (ok && passed.length + failed.length === 0) report.passed.push(title);
  });
  return report;
}
