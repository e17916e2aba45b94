/** One tab's WebSocket: the editor protocol, with no team behind it and no request that names a path. */
import { createWebSocketStream, type WebSocket } from 'ws';
import { Client } from '../editor/client.ts';
import { handleRooms } from '../editor/handlers/room-handlers.ts';
import { Peer } from '../editor/peer.ts';
import { RoomFeed } from '../editor/rooms/feed.ts';
import { Rooms } from '../editor/rooms/rooms.ts';
import { withoutTeam } from '../editor/rooms/without-team.ts';
import type { PersonHub } from '../hub/client/hub.ts';
import { accountChanged, getAccount, PROTOCOL_VERSION, type Account, type Build } from '../protocol/index.ts';
import { namedApart } from '../team/conversation/namesakes.ts';
import { handleWithoutTeam } from './room-requests.ts';
import type { Visitor } from './visitor.ts';

/** Below the minute after which proxies commonly close a quiet connection. */
const PING_MILLISECONDS = 25_000;

export interface TabOptions extends Visitor {
  /** It is closed with the socket. */
  hub: PersonHub;
  build: Build;
  log: (line: string) => void;
}

export function serveTab(socket: WebSocket, { hub, person, account, build, log }: TabOptions): void {
  const stream = createWebSocketStream(socket, { decodeStrings: false });
  const wire = Object.assign(stream, { destroySoon: () => socket.close() });
  const peer = new Peer(wire, () => ({
    protocolVersion: PROTOCOL_VERSION,
    build,
    features: account.features,
  }));
  const client = new Client(peer, log);
  const rooms = new Rooms(namedApart(hub), person, withoutTeam);
  const feed = new RoomFeed(rooms, log);
  handleRooms(client, rooms, feed);
  handleWithoutTeam(client, rooms, feed);

  const current = (): Account => ({ ...account, state: hub.link.state === 'offline' ? 'offline' : 'online' });
  client.handle(getAccount, current);
  hub.onLink(({ state }) => {
    // The page then renews its token and connects again, or asks the person to sign in.
    if (state === 'unauthorized') socket.close();
    else client.notify(accountChanged, { account: current(), switched: false });
  });

  let hasAnswered = true;
  const pings = setInterval(() => {
    if (hasAnswered) socket.ping();
    else socket.terminate();
    hasAnswered = false;
  }, PING_MILLISECONDS);
  socket.on('pong', () => (hasAnswered = true));
  socket.once('close', () => {
    clearInterval(pings);
    stream.destroy();
    hub.close();
  });
  peer.connection.listen();
}
