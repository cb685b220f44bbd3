import { SEPARATOR, type Suite } from './suite.ts';

interface XmlElement {
  [child: string]: XmlElement[] | string | undefined;
}

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
/** Maven and Gradle give these names to the failure of a whole class. */
const NO_TEST = /^(|initializationError|executionError|classMethod)$/;

/** Undefined if the text is not well-formed XML, as when the runner was ended while it wrote. */
export async function readJunit(text: string): Promise<Suite | undefined> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const suite: Suite = { passed: [], failures: [], unnamed: 0, complete: true };
  try {
    collectCases(parser.parse(text.trimStart(), true), [], suite);
  } catch {
    return undefined;
  }
  return suite;
}

function collectCases(element: XmlElement, titles: string[], suite: Suite): void {
  for (const group of childrenOf(element, 'testsuites')) collectCases(group, titles, suite);
  for (const group of childrenOf(element, 'testsuite')) collectCases(group, [...titles, textOf(group, '@name')], suite);
  for (const test of childrenOf(element, 'testcase')) {
    if (test.skipped) continue;
    const [owner, title] = [textOf(test, '@classname'), textOf(test, '@name')];
    const name = [...new Set([...titles, owner, title])].filter(Boolean).join(SEPARATOR);
    const [fault] = [...childrenOf(test, 'failure'), ...childrenOf(test, 'error')];
    if (!fault) {
      suite.passed.push(name);
      continue;
    }
    const [summary, body] = [textOf(fault, '@message'), textOf(fault, '#text')];
    const broken =
      NO_TEST.test(title) ||
      (title === owner && /^\S+\.\w+$/.test(title)) ||
      /^(collection failure|test failed)$/.test(summary) ||
      name.includes('Test suite failed to run');
    suite.failures.push({ name, message: body.includes(summary) ? body : `${summary}\n${body}`, broken });
  }
}

function childrenOf(element: XmlElement, tag: string): XmlElement[] {
  const children = element[tag];
  return Array.isArray(children) ? children : [];
}

/** The parser's own expansion of entities is off, since a document can define entities that grow without end. */
function textOf(element: XmlElement, key: string): string {
  return String(element[key] ?? '').replace(/&(?:(\w+)|#(\d{1,5}|x[\da-fA-F]{1,5}));/g, (entity, name, code) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : Object.hasOwn(ENTITIES, name) ? String(ENTITIES[name]) : entity,
  );
}
