import { CircleAlert, CircleCheck, FlaskConical, ShieldAlert, ShieldCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { plural } from '../../../base/text.ts';
import { acceptanceText, type Proof } from '../../../core/report/proof.ts';
import type { CommandEvidence } from '../../../generated/formats.ts';
import type { TaskPage, TaskProof } from '../../protocol.ts';
import { Fold, Some } from '../parts.tsx';
import { taskLink } from '../project.ts';

const OUTCOMES: Record<CommandEvidence['outcome'], string> = {
  pass: 'passed',
  flaky: 'passed on its second run',
  excused: 'fails only where it did before',
  red: 'is red, as it was before',
  rewrites: 'passed, but changes tracked files',
};

/** For a finished task. */
export function ProofLabel({ unproven, excused }: Proof): JSX.Element {
  return (
    <span class={unproven ? 'status asking' : 'status good'} title={unproven}>
      {unproven ? <ShieldAlert /> : <ShieldCheck />}
      {unproven ? 'Unproven' : 'Proven'}
      {excused && `, ${plural(excused.length, 'old failure')} excused`}
    </span>
  );
}

/** `pending` is what the checks said of a change that has yet to land. */
export function ProofList({ task: { taskId, proofs }, pending }: { task: TaskPage; pending?: string }): JSX.Element {
  return (
    <section class="proof" aria-label="Proof">
      <h3>Proof</h3>
      {pending
        ?.split('\n')
        .filter(Boolean)
        .map((line, index) => (
          <p key={index} class="prose">
            {line}
          </p>
        ))}
      {!pending && proofs.length === 0 && (
        <p class="hint">{pending === undefined ? 'The checks run before it lands.' : 'No check ran on it.'}</p>
      )}
      <Some name="proofs" items={proofs}>
        {(proof) => (
          <OneProof key={proof.taskId} proof={proof} isNamed={proofs.length > 1 || proof.taskId !== taskId} />
        )}
      </Some>
    </section>
  );
}

function OneProof({ proof, isNamed }: { proof: TaskProof; isNamed: boolean }): JSX.Element {
  const { taskId, title, unproven, commands = [], changed_tests: changed } = proof;
  return (
    <div>
      {isNamed && <a href={taskLink(taskId)}>{title}</a>}
      <ProofLabel unproven={unproven} />
      {unproven && <p class="prose">{unproven}</p>}
      {commands.map(({ check = 'verify', run, outcome, tests, excused }, index) => (
        <div key={index} class="fact" title={run}>
          {outcome === 'pass' ? <CircleCheck class="good" /> : <CircleAlert class="asking" />}
          <div>
            <strong>{check}</strong> {OUTCOMES[outcome]}
            {tests !== undefined && <span class="hint"> · {plural(tests, 'test')}</span>}
            <Names title="Excused" names={excused} />
          </div>
        </div>
      ))}
      {changed && (
        <div class="fact">
          <FlaskConical class="quiet" />
          <div>
            <strong>Tests changed.</strong> {acceptanceText(changed.accepted_by)} {changed.why}
            <Names title="Changed files" names={changed.files} />
            <Names title="No longer pass or run" names={changed.tests} />
          </div>
        </div>
      )}
    </div>
  );
}

function Names({ title, names = [] }: { title: string; names?: readonly string[] }): JSX.Element | null {
  return names.length === 0 ? null : (
    <Fold title={`${title} (${names.length})`} open={names.length <= 5}>
      <ul>
        {names.map((name) => (
          <li key={name}>
            <code>{name}</code>
          </li>
        ))}
      </ul>
    </Fold>
  );
}
