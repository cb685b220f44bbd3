import { Connection } from './connection.ts';
import { keysOf, type QueueAddress } from './protocol.ts';

/** Whether any worker takes this queue's jobs. Throws a TaskbusError if Redis cannot be used. */
export async function hasWorker(address: QueueAddress): Promise<boolean> {
  const connection = new Connection(address.redis);
  try {
    await connection.tried;
    if (!connection.isUp) throw connection.failure();
    return (await connection.redis.exists(keysOf(address).anyWorker)) > 0;
  } finally {
    connection.close();
  }
}
