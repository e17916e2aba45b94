/** The Agents tab: the team, the tools that run it, and what it may do without asking. */
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { AgentForm } from '../agents/agent-form.tsx';
import { AgentList, MovedList, UnconnectedList } from '../agents/agent-list.tsx';
import { Hooks } from '../agents/hooks.tsx';
import { ProjectTeamProblem, TeamFileSection, useProjectTeam } from '../agents/project-team.tsx';
import { Rules } from '../agents/rules.tsx';
import { Tools } from '../agents/tools.tsx';
import { UnconfirmedBanner } from '../agents/unconfirmed.tsx';
import type { Store } from '../state/store.ts';
import '../styles/agents.css';

export function AgentsScreen({ store }: { store: Store }): VNode {
  const { teamSetup } = store;
  const link = store.link.value;
  const draft = teamSetup.draft.value;
  const inForm = draft && teamSetup.saves.blocking(draft);

  useProjectTeam(store);
  useEffect(() => {
    if (link.state !== 'connected') return undefined;
    const refresh = (): void => teamSetup.refresh();
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [link, teamSetup]);

  return (
    <div class="scroll agents">
      {teamSetup.saves.unconfirmed.value.map(
        (save) => save !== inForm && <UnconfirmedBanner key={save.id} store={store} save={save} />,
      )}
      <ProjectTeamProblem store={store} problem={store.overview.projectTeam.problem.value} />
      <AgentList store={store} />
      <TeamFileSection store={store} />
      <MovedList store={store} />
      <UnconnectedList store={store} />
      {!store.navigation.wide.value && <Surroundings store={store} />}
    </div>
  );
}

/** The open form or, beside the list in a wide window, what a narrow one has below the list. */
export function AgentDetail({ store }: { store: Store }): VNode {
  const draft = store.teamSetup.draft.value;
  if (draft) return <AgentForm key={`${draft.purpose} ${draft.agentId}`} store={store} draft={draft} />;
  return (
    <>
      <header class="pane-header">
        <h1>Tools and approvals</h1>
      </header>
      <div class="scroll">
        <div class="readable">
          <Surroundings store={store} />
        </div>
      </div>
    </>
  );
}

function Surroundings({ store }: { store: Store }): VNode | null {
  if (!store.overview.agents.value) return null;
  return (
    <>
      <Tools store={store} />
      <Hooks store={store} />
      <Rules store={store} />
    </>
  );
}
