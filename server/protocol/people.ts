/** Messages about the people in a room of a shared hub. They need the feature `people`. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Room } from './room.ts';

export const Person = z.object({ id: z.string(), name: z.string() });
export type Person = z.infer<typeof Person>;

/** `person` is a name or an id. */
const PersonInRoom = z.object({ roomId: z.string().min(1), person: z.string().min(1) });

/** Client to server. The hub's other people; with `notInRoom`, those who could be invited to it. */
export const listPeople = defineRequest(
  'people/list',
  z.object({ notInRoom: z.string().min(1).optional() }),
  z.object({ people: z.array(Person) }),
);

/** Client to server. They can read the whole room, and add agents of their own. */
export const invitePerson = defineRequest('room/invite', PersonInRoom, Room);

/** Client to server. Their agents leave with them. Name yourself to leave the room. */
export const removePerson = defineRequest('room/removePerson', PersonInRoom, z.null());
