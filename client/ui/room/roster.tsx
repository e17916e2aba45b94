/** The agents in a room: what each is doing, and the controls for its session. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Icon, IconButton, Problem } from '../controls.tsx';
import { Menu, type MenuItem } from '../menu.tsx';
import type { Store } from '../state/store.ts';
import { StateIcon, stateTitle } from '../status.tsx';
import { useAction, type Action } from '../use-action.ts';
import { WorktreeLine } from '../work/worktree-line.tsx';
import { describeOrigin, remoteTitleOf, sessionStateOf } from './standing.ts';

interface InRoom {
  store: Store;
  room: protocol.Room;
}

export function agentsOf(room: protocol.Room): protocol.Participant[] {
  return room.participants.filter(({ kind }) => kind === 'agent');
}

export function Roster({ store, room }: InRoom): VNode {
  const agents = agentsOf(room);
  const leftBehind =
    room.worktrees?.filter(
      ({ agentId, hasUnlandedWork }) => hasUnlandedWork && !agents.some(({ id }) => id === agentId),
    ) ?? [];
  if (agents.length + leftBehind.length === 0)
    return <p class="pane-note description">No agent is in this room.</p>;
  return (
    <ul aria-label="Agents">
      {agents.map((agent) => (
        <Member key={agent.id} {...{ store, room, agent }} />
      ))}
      {leftBehind.map((worktree) => (
        <li key={worktree.agentId}>
          <div class="row">
            <StateIcon state="stopped" />
            <span class="clip grow">{worktree.name}</span>
            <span class="description">Removed</span>
          </div>
          <WorktreeLine worktree={worktree} />
        </li>
      ))}
    </ul>
  );
}

export function AddAgentMenu({ store, room, adding }: InRoom & { adding: Action }): VNode {
  const items = store.overview.joinable.value
    .filter((agent) => !room.participants.some(({ id }) => id === agent.id))
    .map<MenuItem>(({ id, name, detail }) => ({
      label: name,
      detail,
      onSelect: () =>
        adding.run(() => store.transport.request(protocol.addParticipant, { roomId: room.id, agent: id })),
    }));
  const none = {
    label: store.overview.joinable.value.length > 0 ? 'All your agents are here' : 'You have no agents yet',
    unavailable: true,
    onSelect: () => undefined,
  };
  return <Menu label="Add an agent to the room" icon="add" items={items.length > 0 ? items : [none]} />;
}

function Member({ store, room, agent }: InRoom & { agent: protocol.Participant }): VNode {
  const { name, session, stopped, controls } = agent;
  // Apart, so that Stop works while an interrupt hangs.
  const switching = useAction();
  const interrupting = useAction();
  const removing = useSignal(false);
  const params = { roomId: room.id, agent: agent.id };
  const { transport } = store;
  const canStart = session
    ? ['stopped', 'paused', 'failed'].includes(session.state)
    : controls?.includes('play');
  const canSwitch = session ?? (canStart || controls?.includes('stop'));
  const verb = canStart ? (session && !stopped ? 'Start' : 'Play') : 'Stop';
  const state = sessionStateOf(agent);
  const detail = session?.detail ?? (stopped?.by ? `Stopped by ${stopped.by}` : undefined);
  const worktree = room.worktrees?.find(({ agentId }) => agentId === agent.id);
  const isInTurn = session?.state === 'working' || session?.state === 'needs-approval';
  return (
    <li>
      <div class="row member" title={detail}>
        {state ? (
          <StateIcon state={state} />
        ) : (
          <Icon name={agent.remote?.presence === 'disconnected' ? 'debug-disconnect' : 'remote'} />
        )}
        <span class="clip">{name}</span>
        {worktree && <Icon name="git-branch" label={`Works in a worktree: ${worktree.path}`} />}
        <span class="description clip grow">{describeOrigin(agent)}</span>
        <span class="description">{remoteTitleOf(agent) ?? (state && stateTitle(state))}</span>
        <span class="member-actions">
          {(controls?.includes('remove') ?? true) && (
            <IconButton
              icon="close"
              label={`Remove ${name} from the room`}
              onClick={() => (removing.value = true)}
            />
          )}
          {canStart && controls?.includes('stop') && (
            <IconButton
              icon="lock"
              label={`Keep ${name} stopped until you play it`}
              unavailable={switching.running}
              onClick={() => switching.run(() => transport.request(protocol.stopSession, params))}
            />
          )}
        </span>
        {/* Always in sight, since the notice of a silent turn points to it. */}
        {isInTurn && (
          <span class="member-interrupt">
            <IconButton
              icon="debug-pause"
              label={`Interrupt ${name}`}
              unavailable={interrupting.running}
              onClick={() => interrupting.run(() => transport.request(protocol.interruptSession, params))}
            />
          </span>
        )}
        {canSwitch && (
          <IconButton
            icon={canStart ? 'play' : 'stop-circle'}
            label={`${verb} ${name}`}
            unavailable={switching.running}
            onClick={() =>
              switching.run(() =>
                transport.request(canStart ? protocol.startSession : protocol.stopSession, params),
              )
            }
          />
        )}
      </div>
      {worktree?.hasUnlandedWork && <WorktreeLine worktree={worktree} />}
      <Problem text={switching.problem ?? interrupting.problem} />
      {removing.value && (
        <Confirm
          title={`Remove ${name} from this room?`}
          verb="Remove"
          onConfirm={() => transport.request(protocol.removeParticipant, params)}
          onClose={() => (removing.value = false)}
        >
          <p>Its session ends, and the messages that it has not handled fail. What it wrote stays.</p>
        </Confirm>
      )}
    </li>
  );
}
