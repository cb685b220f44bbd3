import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { takeSlot } from '../../src/platform/slots.ts';
import { folderWith } from '../support/programs.ts';

test("a slot is not one that a live process holds, nor one with a busy port, and a dead holder's lease goes", async (t) => {
  const folder = folderWith({ [`1-${process.ppid}`]: '', '2-99999999': '' });
  const busy = await takeSlot();
  const server = createServer().listen(Number(busy.env.TASKBUS_PORT) + 9, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  busy.release();

  const slots = await Promise.all([takeSlot(folder), takeSlot(folder)]);
  const numbers = slots.map(({ env }) => env.TASKBUS_SLOT);
  assert.equal(new Set(numbers).size, 2);
  assert.ok(!numbers.includes('1') && !numbers.includes(busy.env.TASKBUS_SLOT));
  for (const slot of slots) slot.release();
  assert.deepEqual(readdirSync(folder), [`1-${process.ppid}`]);
});

test('a recycled slot stays leased, goes to one user at a time, and is given up once it is no longer fresh', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const folder = folderWith();
  const first = await takeSlot(folder);
  first.giveTo(process.ppid);
  first.recycle();
  assert.deepEqual(readdirSync(folder), [`${first.env.TASKBUS_SLOT}-${process.pid}`]);
  const [again, other] = await Promise.all([takeSlot(folder), takeSlot(folder)]);
  assert.equal(again.env.TASKBUS_SLOT, first.env.TASKBUS_SLOT);
  assert.notEqual(other.env.TASKBUS_SLOT, first.env.TASKBUS_SLOT);
  again.recycle();
  t.mock.timers.tick(1000);
  other.recycle();
  assert.deepEqual(readdirSync(folder), []);
});
