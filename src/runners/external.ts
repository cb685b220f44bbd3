import type { Runner } from './runner.ts';

/** An IDE agent or a person, who claims the task and works in the user's folder. There is no process to start. */
export const externalRunner: Runner = {
  reportsBy: 'claim',
  obstacle: () => undefined,
  program: () => Promise.reject(new Error('The external runner starts no program.')),
  readLine: () => [],
};
