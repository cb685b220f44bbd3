import { someOf } from '../../base/text.ts';
import { bullets } from '../../brief/fit.ts';
import type { AuditFacts, FinishedTask } from './facts.ts';

const MOST_FILES_A_TASK = 20;

/** The facts as Markdown, with at most `most` items in each list. The leads come before the plan. */
export function factsText(facts: AuditFacts, most: number): string {
  const section = (title: string, items: readonly string[]): string[] => {
    const rest = items.length > most ? [`and ${items.length - most} more`] : [];
    return items.length > 0 ? [`### ${title}\n\n${bullets([...items.slice(0, most), ...rest])}`] : [];
  };
  return [
    ...section(
      'Dependencies that no task or spec names',
      facts.unplanned_dependencies.map(({ name, manifest, origin }) => `${name} in ${manifest} (${origin})`),
    ),
    ...section(
      'Files changed outside any task',
      facts.unplanned_files.map(({ path, origin }) => `${path} (${origin})`),
    ),
    ...section('Finished tasks, the newest first', facts.finished.toReversed().map(taskText)),
    ...section(
      'Open tasks, whose work is not yet expected',
      facts.open.map(({ taskId, description }) => `${taskId}: ${description}`),
    ),
    ...section('Specs', facts.specs),
    ...section('Differences that the user chose to leave', facts.dismissed),
  ].join('\n\n');
}

function taskText({ taskId, description, criteria, files, gone, has_tests: hasTests }: FinishedTask): string {
  return [
    `${taskId}: ${description}`,
    ...criteria.map((criterion) => `Criterion: ${criterion}`),
    files.length > 0 ? `Files: ${someOf(files, MOST_FILES_A_TASK)}` : 'No file of it is on record.',
    ...(gone.length > 0 ? [`No longer there: ${someOf(gone, MOST_FILES_A_TASK)}`] : []),
    ...(criteria.length > 0 && files.length > 0 && !hasTests ? ['None of its files is a test.'] : []),
  ].join('\n');
}
