/** The first screen: the team, this folder's rooms, and the composer that starts one. */
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Composer } from '../composer.tsx';
import { Button, Icon, Problem } from '../controls.tsx';
import { NEW_ROOM, type Draft } from '../state/drafts.ts';
import type { Overview } from '../state/overview.ts';
import type { Store } from '../state/store.ts';
import { StateIcon, stateTitle } from '../status.tsx';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';

const roleIcons: Record<protocol.Role, string> = {
  architect: 'compass',
  engineer: 'tools',
  consultant: 'lightbulb',
  custom: 'robot',
};

export function ChatsScreen({ store }: { store: Store }): VNode {
  const { overview, currentRoom, transport } = store;
  const agents = overview.agents.value;
  const rooms = overview.rooms.value;

  async function startRoom(draft: Draft): Promise<void> {
    await overview.ensureTeam();
    const { room } = await transport.request(protocol.createRoom, draft);
    currentRoom.show(room.id);
  }

  return (
    <>
      <div class="scroll">
        {store.link.value.state === 'connected' && <Problem text={overview.problem.value} />}
        {agents && (agents.length > 0 ? <Team agents={agents} /> : <NoTeam overview={overview} />)}
        {rooms && (rooms.length > 0 || !!agents?.length) && (
          <section aria-label="Chats">
            <h2>Chats</h2>
            {rooms.length === 0 && (
              <p class="hint">Nothing in this folder yet. Describe a task below, and the team takes it on.</p>
            )}
            <ul>
              {rooms.map((room) => (
                <RoomRow key={room.id} room={room} onOpen={() => currentRoom.show(room.id)} />
              ))}
            </ul>
          </section>
        )}
      </div>
      <Composer
        store={store}
        roomId={NEW_ROOM}
        label="Task"
        placeholder="Give the team a task"
        deliver={startRoom}
      />
    </>
  );
}

function NoTeam({ overview }: { overview: Overview }): VNode {
  const action = useAction();
  return (
    <section class="welcome" aria-label="Team">
      <p>
        Band runs a team of coding agents in this folder. An <strong>Architect</strong> plans and reviews, an{' '}
        <strong>Engineer</strong> writes the code, and you approve what they do.
      </p>
      <p>They use the Claude Code or Codex that you have installed. Set them up now, or just send a task.</p>
      <Button primary unavailable={action.running} onClick={() => action.run(() => overview.ensureTeam())}>
        {action.running ? 'Looking for coding tools…' : 'Set up the team'}
      </Button>
      <Problem text={action.problem} />
    </section>
  );
}

function Team({ agents }: { agents: protocol.Agent[] }): VNode {
  return (
    <section aria-label="Team">
      <h2>Team</h2>
      <ul>
        {agents.map(({ id, name, role, harness, model, permission }) => {
          const roleTitle = protocol.roleTitles[role];
          const facts = [name !== roleTitle && roleTitle, protocol.harnessTitles[harness], model, permission];
          const description = facts.filter(Boolean).join(' · ');
          return (
            <li key={id} class="row" title={`${name}: ${description}`}>
              <Icon name={roleIcons[role]} />
              <span class="clip">{name}</span>
              <span class="description clip grow">{description}</span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function RoomRow({ room, onOpen }: { room: protocol.Room; onOpen: () => void }): VNode {
  const facts = [
    room.state !== 'quiet' && stateTitle(room.state),
    room.participants.flatMap(({ kind, name }) => (kind === 'agent' ? [name] : [])).join(', '),
  ];
  return (
    <li>
      <button type="button" class="room-row" title={room.title} onClick={onOpen}>
        <StateIcon state={room.state} />
        <span class="clip">{room.title}</span>
        <Time at={room.updatedAt} />
        <span class="description clip">{facts.filter(Boolean).join(' · ')}</span>
      </button>
    </li>
  );
}
