/** A part of the editor protocol: set up once for the server, then given each client. */
import type { Team } from '../team/team.ts';
import type { Client } from './client.ts';
import type { RoomFeed } from './rooms/feed.ts';
import type { Rooms } from './rooms/rooms.ts';

export type Feature = (parts: { team: Team; rooms: Rooms; feed: RoomFeed }) => (client: Client) => void;
