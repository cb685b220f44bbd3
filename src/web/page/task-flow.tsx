import { Check, Circle, CircleDot, CornerDownRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { edgesOf, kindsOf } from '../../core/flow-shape.ts';
import { isClosed, isDone } from '../../core/statuses.ts';
import { headline } from '../../core/text.ts';
import type { TaskPage } from '../protocol.ts';
import { Panel } from './parts.tsx';

/** The flow's own steps. A step inside a flow that one of them calls is named `outer/inner`, and counts as the outer. */
export function FlowSteps({ task }: { task: TaskPage }): JSX.Element {
  const { flow, progress, thread, delegation_details: details } = task;
  const isLanding =
    task.status === 'Implemented' || (progress?.stage === 'question' && task.question?.kind === 'change');
  const [current, ...inner] = isClosed(task) || isLanding ? [] : (progress?.step?.split('/') ?? []);
  const visited = new Set(thread.map(({ step }) => step?.split('/')[0]));
  return (
    <Panel title={typeof details?.flow === 'string' ? `Flow: ${details.flow}` : 'Flow'}>
      <ol class="steps">
        {Object.entries(flow?.steps ?? {}).map(([name, step]) => {
          const [kind] = kindsOf(step);
          const what = kind
            ? [step[kind]]
                .flat()
                .join(', ')
                .replace('$suggested_mode', () => details?.suggested_mode ?? 'its mode')
            : '';
          const ways = edgesOf(step).map(({ key, label = key, to }) => `${key === 'next' ? '' : `${label} `}→ ${to}`);
          const who = kind === 'mode' || kind === 'parallel' ? what : kind ? `${kind}: ${what}` : 'counts visits';
          return (
            <Step
              key={name}
              name={name === current ? [name, ...inner].join(' / ') : name}
              who={who}
              ways={ways}
              state={name === current ? 'current' : visited.has(name) ? 'passed' : 'ahead'}
            />
          );
        })}
        <Step
          name="end"
          who="check and land"
          ways={[]}
          state={isLanding ? 'current' : isDone(task) ? 'passed' : 'ahead'}
        />
      </ol>
      {progress?.detour && (
        <p class="row hint">
          <CornerDownRight /> On a detour to {progress.detour.to}, at its step {progress.detour.step}.
        </p>
      )}
    </Panel>
  );
}

function Step({
  name,
  who,
  ways,
  state,
}: {
  name: string;
  who: string;
  ways: string[];
  state: 'passed' | 'current' | 'ahead';
}): JSX.Element {
  const Icon = { passed: Check, current: CircleDot, ahead: Circle }[state];
  return (
    <li class={state} aria-current={state === 'current' ? 'step' : undefined} title={[who, ...ways].join('\n')}>
      <Icon />
      <strong>{name}</strong>
      <small>{headline(who, 28)}</small>
      {state === 'current' && ways.length > 0 && <small class="ways">{ways.join('\n')}</small>}
    </li>
  );
}
