import { minutesIn } from './duration.js';

export function totals(timesheet) {
  const minutes = new Map();
  for (const line of timesheet.split(/\r?\n/).filter(Boolean)) {
    const [, project, duration] = line.split(' ');
    minutes.set(project, (minutes.get(project) ?? 0) + minutesIn(duration));
  }
  return minutes;
}

export function asTable(minutes) {
  return [...minutes].map(([project, sum]) => `${project}  ${sum} min`).join('\n');
}
