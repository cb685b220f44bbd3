import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { describe, test } from 'node:test';
import { RECORDS, releases, TODAY } from './built.ts';
import { COLLECTORS } from './surface/collectors.ts';
import { breaches, Surface } from './surface/surface.ts';

const records = releases().flatMap((release) =>
  readdirSync(join(RECORDS, release, 'surface')).map((file) => ({
    release,
    part: parse(file).name,
    released: Surface.parse(readFileSync(join(RECORDS, release, 'surface', file), 'utf8')),
  })),
);

describe('nothing that was released is removed or retyped', { concurrency: 2 }, () => {
  for (const part of new Set(records.map((record) => record.part))) {
    test(part, async (t) => {
      const today = await COLLECTORS[part](TODAY, t);
      const found = records
        .filter((record) => record.part === part)
        .flatMap(({ release, released }) => breaches(released, today).map((breach) => `${release}: ${breach}`));
      assert.deepEqual(found, []);
    });
  }
});

const compare = (was, now) => breaches(Surface.parse(was.join('\n')), Surface.parse(now.join('\n')));

test('what is added breaks no promise', () => {
  for (const [was, now] of [
    [['gives a = object'], ['gives a = object', 'gives a.b = string (required)', 'takes c = command']],
    [['gives a = "x"'], ['gives a = "x" | "y"']],
    [['gives a = string'], ['gives a = string (required)']],
    [['takes a = object'], ['takes a = object', 'takes a.b = object', 'takes a.b.c = string (required)']],
    [['takes a = string'], ['takes a = object | string', 'takes a.b = string (required)']],
    [['takes a = "x" | integer (required)'], ['takes a = number | string']],
  ])
    assert.deepEqual(compare(was, now), []);
});

test('what is removed, retyped or newly required breaks one', () => {
  for (const [was, now] of [
    [['gives a = string'], []],
    [['takes a = switch'], []],
    [['gives a = string'], ['gives a = number']],
    [['gives a = string'], ['gives a = null | string']],
    [['gives a = "x" | "y"'], ['gives a = "x"']],
    [['gives a exit code = 3'], ['gives a exit code = 1']],
    [['gives a = string (required)'], ['gives a = string']],
    [['takes a = string'], ['takes a = "x"']],
    [['takes a = number'], ['takes a = integer']],
    [['takes a = string'], ['takes a = string (required)']],
    [['takes a = object'], ['takes a = object', 'takes a.b = string (required)']],
    [['takes a = command'], ['takes a = command', 'takes a <1> = string (required)']],
    [['takes a = function'], ['takes a = function', 'takes a(1) = string (required)']],
  ])
    assert.equal(compare(was, now).length, 1, `${was} became ${now}`);
});

test('a value is recorded by its keys and types, and read back as it was written', () => {
  const surface = new Surface();
  surface.addValue('gives a', { list: [{ type: 'x', id: null }], by_task: { '010': 1 } });
  const lines = [
    'gives a = object',
    'gives a.by_task = object',
    'gives a.by_task.* = number',
    'gives a.list = array',
    'gives a.list[]{x} = object',
    'gives a.list[]{x}.id = null',
    'gives a.list[]{x}.type = string',
  ];
  assert.equal(String(surface), `${lines.join('\n')}\n`);
  assert.deepEqual(Surface.parse(String(surface)), surface);
});

test('parts that repeat are written once, and are compared in each place', () => {
  const surface = new Surface();
  const point = { x: 1, y: 2 };
  const line = { from: point, to: point };
  surface.addValue('gives a', line);
  surface.addValue('gives b', line);
  const lines = [
    'gives a = object',
    'gives a.from = object (like gives a.to)',
    'gives a.to = object',
    'gives a.to.x = number',
    'gives a.to.y = number',
    'gives b = object (like gives a)',
  ];
  assert.equal(String(surface), `${lines.join('\n')}\n`);
  assert.deepEqual(Surface.parse(String(surface)), surface);

  const today = new Surface();
  today.addValue('gives a', line);
  today.addValue('gives b', { from: { x: '1', y: 2 } });
  assert.deepEqual(breaches(Surface.parse(String(surface)), today), [
    'gives b.from.x was number, and is string',
    'gives b.to is gone',
  ]);
});
