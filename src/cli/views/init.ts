import type { InitReport } from '../../features/setup/init.ts';
import { paint } from '../output.ts';

export function initText({ created, kept, detected }: InitReport): string[] {
  const files = created.filter((path) => !path.endsWith('/'));
  return [
    ...files.map((path) => `${paint.green('created')}  ${path}`),
    ...kept.map((path) => paint.dim(`kept     ${path}`)),
    ...Object.entries(detected).map(([job, command]) => `${paint.cyan(job.padEnd(7))}  ${command}`),
    '',
    'Next: taskbus run "what you want, in your own words"',
    paint.dim('From an IDE: taskbus export zoo (or claude, copilot, cursor, opencode, kilo)'),
  ];
}
