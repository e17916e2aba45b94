/** The notifications of a client that watches the server. */
import {
  agentsChanged,
  approvalChanged,
  errorMessage,
  roomChanged,
  roomRemoved,
  serverLog,
  watchServer,
  type Approval,
  type Room,
} from '../../protocol/index.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import { placeOf } from '../place.ts';
import type { RoomFeed } from '../rooms/feed.ts';

export function handleWatching(client: Client, team: Team, feed: RoomFeed): void {
  let watching = false;
  client.handle(watchServer, async () => {
    if (!watching) forwardChanges(client, team, feed);
    watching = true;
    await feed.watch();
    return null;
  });
}

function forwardChanges(client: Client, { agents, projects, services, events }: Team, feed: RoomFeed): void {
  const inOrder = new Serial();
  const tellAgents = async (): Promise<void> =>
    client.notify(agentsChanged, { agents: await projects.agentsIn((await placeOf(client))?.folder) });
  const onAgents = (): void =>
    void inOrder.run(tellAgents).catch((error: unknown) => services.log(errorMessage(error)));
  const onApproval = (approval: Approval): void => client.notify(approvalChanged, { approval });
  const onRoom = (room: Room): void => client.notify(roomChanged, { room });
  const onRemoved = (roomId: string): void => client.notify(roomRemoved, { roomId });
  const onLog = (line: string): void => client.notify(serverLog, { line });
  events.setMaxListeners(0).on('log', onLog);
  agents.events.setMaxListeners(0).on('changed', onAgents);
  services.approvals.events.setMaxListeners(0).on('changed', onApproval);
  feed.events.on('changed', onRoom).on('removed', onRemoved);
  client.onClose(() => {
    events.off('log', onLog);
    agents.events.off('changed', onAgents);
    services.approvals.events.off('changed', onApproval);
    feed.events.off('changed', onRoom).off('removed', onRemoved);
  });
}
