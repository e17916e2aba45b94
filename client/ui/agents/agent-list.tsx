/** The agents that this machine runs, and the profiles that it could run. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import {
  harnessTitles,
  connectAgent,
  removeAgent,
  roleTitles,
  type Agent,
} from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Button, Icon, IconButton, Problem, Section } from '../controls.tsx';
import { ItemList } from '../item-list.tsx';
import { blankDraft, draftToConnect, draftToEdit } from '../state/agent-draft.ts';
import type { Store } from '../state/store.ts';
import { toolStatusTitles } from './tools.tsx';
import { permissionLooks, roleLooks } from './wording.ts';

export function AgentList({ store }: { store: Store }): VNode | null {
  const { overview, teamSetup } = store;
  const agents = overview.allAgents.value;
  if (!agents) return null;
  const rowsOf = (listed: Agent[]): VNode[] =>
    listed.map((agent) => <AgentRow key={agent.id} store={store} agent={agent} />);
  const members = agents.filter(({ project, moved }) => project && !moved);
  const own = agents.filter(({ project, moved }) => !project && !moved);
  if (members.length > 0) {
    return (
      <>
        <Section title="Project team">
          <ItemList label="Agents from the team file">{rowsOf(members)}</ItemList>
        </Section>
        {own.length > 0 && (
          <Section title="Your own agents">
            <ItemList label="Agents">{rowsOf(own)}</ItemList>
          </Section>
        )}
      </>
    );
  }
  return (
    <Section title="Team">
      {agents.length === 0 && (
        <div class="first-run-text">
          <p class="description">No agents yet. The smallest team is an Architect and an Engineer.</p>
          <Button primary onClick={() => teamSetup.open(blankDraft(teamSetup.firstReadyHarness))}>
            Add an agent
          </Button>
        </div>
      )}
      <ItemList label="Agents">{rowsOf(own)}</ItemList>
    </Section>
  );
}

function AgentRow({ store, agent }: { store: Store; agent: Agent }): VNode {
  const removing = useSignal(false);
  const onRemove = (): void => void (removing.value = !agent.project);
  const { teamSetup } = store;
  const { name, role, harness, model, effort, permission } = agent;
  const tool = teamSetup.tool(harness);
  const lack = tool && tool.status !== 'ready' && toolStatusTitles[tool.status];
  const modelTitle = tool?.models.find(({ id }) => id === model)?.title ?? model;
  const facts = [harnessTitles[harness], lack, permissionLooks[permission].title, modelTitle, effort]
    .filter(Boolean)
    .join(' · ');
  const edit = (): void => teamSetup.open(draftToEdit(agent));
  return (
    <li class="item" onKeyDown={({ key }) => key === 'Delete' && onRemove()}>
      <button
        type="button"
        class="item-main"
        title={`${name}: ${facts}`}
        aria-current={teamSetup.draft.value?.agentId === agent.id}
        onClick={edit}
      >
        <Icon name={lack ? 'warning' : roleLooks[role].icon} />
        <span class="item-line">
          <span class="clip">{name}</span>
          {name !== roleTitles[role] && <span class="description">{roleTitles[role]}</span>}
        </span>
        <span class="description clip">{facts}</span>
      </button>
      <div class="item-actions">
        <IconButton icon="edit" label={`Edit ${name}`} onClick={edit} />
        {!agent.project && <IconButton icon="trash" label={`Remove ${name}`} onClick={onRemove} />}
      </div>
      {removing.value && <Removal store={store} agent={agent} onClose={() => (removing.value = false)} />}
    </li>
  );
}

function Removal({ store, agent, onClose }: { store: Store; agent: Agent; onClose: () => void }): VNode {
  const keepProfile = useSignal(false);
  const { draft } = store.teamSetup;
  async function remove(): Promise<void> {
    await store.transport.request(removeAgent, { agent: agent.id, keepProfile: keepProfile.value });
    if (draft.value?.agentId === agent.id) draft.value = null;
  }
  return (
    <Confirm title={`Remove ${agent.name}?`} verb="Remove" onConfirm={remove} onClose={onClose}>
      <p>It stops working in every chat. Its messages stay.</p>
      <label class="choice">
        <input
          type="checkbox"
          checked={keepProfile.value}
          onChange={({ currentTarget }) => (keepProfile.value = currentTarget.checked)}
        />
        Keep its profile, to connect it again later
      </label>
    </Confirm>
  );
}

export function MovedList({ store }: { store: Store }): VNode | null {
  const moved = store.overview.allAgents.value?.filter((agent) => agent.moved) ?? [];
  if (moved.length === 0) return null;
  return (
    <Section title="On another machine">
      <ul>
        {moved.map((agent) => (
          <MovedRow key={agent.id} store={store} agent={agent} />
        ))}
      </ul>
    </Section>
  );
}

function MovedRow({ store, agent }: { store: Store; agent: Agent }): VNode {
  const asking = useSignal(false);
  const { id, name, harness } = agent;
  return (
    <li class="entry">
      <Icon name="remote" />
      <div class="grow">
        <p class="clip">{name}</p>
        <p class="description clip">Ran here with {harnessTitles[harness]}</p>
      </div>
      <Button label={`Connect ${name}`} onClick={() => (asking.value = true)}>
        Connect
      </Button>
      {asking.value && (
        <Confirm
          title={`Run ${name} on this machine again?`}
          verb="Connect"
          onConfirm={() => store.transport.request(connectAgent, { agent: id })}
          onClose={() => (asking.value = false)}
        >
          <p>It stops on the machine that has it now, because an agent runs on only one.</p>
        </Confirm>
      )}
    </li>
  );
}

export function UnconnectedList({ store }: { store: Store }): VNode | null {
  const { teamSetup } = store;
  const profiles = (teamSetup.unconnected.value.value ?? []).filter(
    ({ id }) => !store.overview.allAgents.value?.some((agent) => agent.id === id),
  );
  const problem = teamSetup.unconnected.problem.value;
  if (!store.hub.offers('connect') || (profiles.length === 0 && !problem)) return null;
  return (
    <Section title="Not connected">
      <Problem text={problem} />
      <ul>
        {profiles.map((profile) => (
          <li key={profile.id} class="entry" title={`${profile.name}: ${profile.description}`}>
            <Icon name="debug-disconnect" />
            <div class="grow">
              <p class="clip">{profile.name}</p>
              <p class="description clip">{profile.description}</p>
            </div>
            <Button
              label={`Connect ${profile.name}`}
              onClick={() => teamSetup.open(draftToConnect(profile, teamSetup.firstReadyHarness))}
            >
              Connect
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
