import { Connection } from './connection.ts';
import { keysOf, type QueueAddress } from './protocol.ts';

/** Whether any worker takes this queue's jobs. Throws a TaskbusError if Redis cannot be used. */
export async function hasWorker(meeting: QueueAddress): Promise<boolean> {
  const connection = new Connection(meeting.redis);
  try {
    await connection.tried;
    if (!connection.isUp) throw connection.failure();
    return (await connection.redis.exists(keysOf(meeting).anyWorker)) > 0;
  } finally {
    connection.close();
  }
}
