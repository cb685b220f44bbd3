import type { Runner } from './runner.ts';

/** An IDE agent or a user claims the task and works in the project's folder, so no process is started. */
export const externalRunner: Runner = {
  reportsBy: 'claim',
  obstacle: () => undefined,
  program: () => Promise.reject(new Error('The external runner starts no program.')),
  readLine: () => [],
};
