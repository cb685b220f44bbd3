import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode, encode, looseText } from '../../src/formats/encoding.ts';

const LIMIT = 2 ** 20;
const wide = (text: string): Buffer => Buffer.from(text, 'utf16le');
const UNICODE: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': wide,
  'UTF-16BE': (text) => wide(text).swap16(),
  'UTF-16LE with a mark': (text) => wide(`\ufeff${text}`),
  'UTF-16BE with a mark': (text) => wide(`\ufeff${text}`).swap16(),
};
const TEXTS = ['a', '{}', '{"tasks":[]}', '# 🙂🙂🙂 ok', 'e最文r最 最', `#${'日本語の文字'.repeat(500)}`];
const WESTERN = [
  ['\xe9', 'é'],
  ['Le bouton \xab\xa0Valid\xe9\xa0\xbb', 'Le bouton «\xa0Validé\xa0»'],
  ['\x93caf\xe9\x94\x85 5 \x80', '“café”… 5 €'],
  ['BMW caf\xe9', 'BMW café'],
  ['# coding: utf-8\n\xe9', '# coding: utf-8\né'],
  [`${'x'.repeat(300_000)}\xe9`, `${'x'.repeat(300_000)}é`],
];

function assertRead(bytes: Buffer, text: string, warnings: number): void {
  const read = decode(bytes, 'a.md', LIMIT);
  assert.ok(read.ok, text.slice(0, 20));
  assert.equal(read.value.text, text);
  assert.equal(read.warnings.length, warnings);
  assert.ok(encode(read.value).equals(bytes));
}

for (const [name, save] of Object.entries(UNICODE)) {
  test(`${name} is read, and written back as it was`, () => {
    for (const text of TEXTS) assertRead(save(text), text, 0);
  });
}

test('Windows-1252 is read with a warning, and written back as it was', () => {
  for (const [bytes, text] of WESTERN) assertRead(Buffer.from(bytes, 'latin1'), text, 1);
});

test('text for comparing is decoded, keeps the mark of UTF-8, and is never refused', () => {
  assert.equal(looseText(wide('\ufeffCafé')), 'Café');
  assert.equal(looseText(Buffer.from('\ufeffCafé')), '\ufeffCafé');
  assert.equal(looseText(Buffer.from('logo\0\0name')), 'logo\0\0name');
});

test('bytes that are not text are refused by name', () => {
  for (const bytes of ['Rules\0\0\0', '\x89PNG\r\n\x1a\n\0\0\0\r', 'a\x9d', '\xff\xfea\0\x3d\xd8', '\0']) {
    const read = decode(Buffer.from(bytes, 'latin1'), 'a.md', LIMIT);
    assert.equal(read.ok || read.problems[0].file, 'a.md', JSON.stringify(bytes));
  }
});

test('text with a stray zero byte is refused at that byte, and is not taken for UTF-16', () => {
  for (const encoding of ['utf8', 'latin1'] as const) {
    for (const text of ['# Rules\nUse é.', '# Rules\nUse é.\n']) {
      for (let at = 8; at < 14; at++) {
        const read = decode(Buffer.from(`${text.slice(0, at)}\0${text.slice(at)}`, encoding), 'a.md', LIMIT);
        assert.deepEqual(read.ok || [read.problems[0].line, read.problems[0].column], [2, at - 7]);
      }
    }
  }
});
