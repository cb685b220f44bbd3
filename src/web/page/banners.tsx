import {
  LoaderCircle,
  type LucideIcon,
  MessageSquareWarning,
  Pause,
  TriangleAlert,
  Undo2,
  Unplug,
  Wallet,
} from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Problem } from '../../base/problem.ts';
import { plural } from '../../base/text.ts';
import { dollars } from '../../core/report/spend.ts';
import { setDraft, useUnsentDrafts } from './drafts.ts';
import { BudgetForm } from './forms.tsx';
import { ActionButton, Message, Problems, type Tone } from './parts.tsx';
import { isOutOfBudget, useProject } from './project.ts';

export function Banners({ view }: { view: string }): JSX.Element {
  const project = useProject();
  const { problems, run_failure: failure, run, running, unwatched, catalog, isConnected } = project;
  const isExplained = problems.length + failure.length > 0 || run?.cause === 'budget';
  const stopped = !isExplained && isConnected && run?.ended !== running ? run?.stopped : undefined;
  // The list of requests shows these itself.
  const waiting = view === 'requests' ? [] : project.request_list.filter(({ state }) => state === 'Waiting');
  const unsent = useUnsentDrafts(project);
  return (
    <div class="banners">
      {!isConnected && (
        <Banner tone="asking" icon={Unplug}>
          <p>
            <strong>Not connected.</strong> This is the last that was seen. <code>taskbus ui</code> opens the dashboard
            again.
          </p>
        </Banner>
      )}
      <Trouble title="A state file is broken. Below is the last good state, until you fix it." problems={problems} />
      <Trouble
        title="The plan names something that this project lacks, and cannot run."
        problems={project.plan_problems}
      />
      {!running && <Trouble title="The run could not go on." problems={failure} />}
      {unwatched > 0 && (
        <Banner tone="asking" icon={TriangleAlert}>
          <p>
            <strong>The run has ended, and left {plural(unwatched, 'agent')} at work.</strong> A new run takes that work
            over. Stop ends it.
          </p>
        </Banner>
      )}
      {run && isOutOfBudget(project) && (
        <Banner tone="asking" icon={Wallet}>
          <p>
            <strong>The run's budget of {dollars({ cost_usd: run.budget_usd })} is spent.</strong> The work so far is
            kept.
          </p>
          <BudgetForm submit="Go on" />
        </Banner>
      )}
      {stopped && (
        <Banner tone="quiet" icon={Pause}>
          <p>
            <Message text={stopped} />
          </p>
        </Banner>
      )}
      {running && catalog.manual && (
        <Banner tone="quiet" icon={Pause}>
          <p>
            Autonomy is manual, so only a task that you name runs. With no run up, choose “Run only this” on its page.
          </p>
        </Banner>
      )}
      {unsent.map(([round, { question, text }]) => (
        <Banner key={round} tone="asking" icon={MessageSquareWarning}>
          <div>
            <p>
              <strong>Your words were not sent, because their question is closed:</strong> {question}
            </p>
            <p class="prose">{text}</p>
          </div>
          <button type="button" onClick={() => setDraft(round)}>
            Discard
          </button>
        </Banner>
      ))}
      {waiting.map(({ id, request }) => (
        <Banner key={id} tone="quiet" icon={running ? LoaderCircle : Pause}>
          <p>
            <strong>{running ? 'Waits for triage:' : 'Start a run to take this up:'}</strong> {request}
          </p>
          <ActionButton icon={Undo2} action={{ type: 'withdraw', id }}>
            Withdraw
          </ActionButton>
        </Banner>
      ))}
    </div>
  );
}

function Trouble({ title, problems }: { title: string; problems: Problem[] }): JSX.Element | null {
  return problems.length === 0 ? null : (
    <Banner tone="bad" icon={TriangleAlert}>
      <div>
        <strong>{title}</strong>
        <Problems problems={problems} />
      </div>
    </Banner>
  );
}

function Banner({
  tone,
  icon: Icon,
  children,
}: {
  tone: Tone;
  icon: LucideIcon;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`banner ${tone}`} role={tone === 'quiet' ? undefined : 'alert'}>
      <Icon class={Icon === LoaderCircle ? 'spin' : ''} />
      {children}
    </div>
  );
}
