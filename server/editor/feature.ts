/** A part of the editor protocol: set up once, then given each client. */
import type { Services } from '../team/services.ts';
import type { Team } from '../team/team.ts';
import type { Client } from './client.ts';
import type { RoomFeed } from './rooms/feed.ts';
import type { Rooms } from './rooms/rooms.ts';

/** Set up for each account. */
export type Feature = (parts: { team: Team; rooms: Rooms; feed: RoomFeed }) => (client: Client) => void;

/** Set up for the server, whichever account a client is on. */
export type MachineFeature = (
  parts: Pick<Services, 'settings' | 'paths' | 'log'>,
) => (client: Client) => void;
