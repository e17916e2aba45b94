/** Messages about rooms. A `roomId` may also be the start of an id, if only one room has it. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';
import { RoomEvent } from './room-view.ts';
import { Outcome, Room } from './room.ts';
import { MessageEntry, TimelinePage } from './timeline.ts';

const InRoom = z.object({ roomId: z.string().min(1) });
const MaxIdleHops = z.number().int().min(1).max(10_000);
const typedMessage = {
  /** `@names` in it address people and agents; with none it goes to the room's lead. */
  text: z.string(),
  /** Send the same key again after a lost answer, and nothing is stored twice. */
  idempotencyKey: z.string().min(1).max(100).optional(),
};

/** Client to server. Newest first; with `folder`, only the rooms bound to it. */
export const listRooms = defineRequest(
  'room/list',
  z.object({ folder: z.string().optional() }),
  z.object({ rooms: z.array(Room) }),
);

/**
 * Window to server. Starts a room in the window's folder with its first message. Those `with` it and
 * those mentioned join; when that is nobody, every agent does.
 */
export const createRoom = defineRequest(
  'room/create',
  z.object({ ...typedMessage, with: z.array(z.string()).default([]), maxIdleHops: MaxIdleHops.optional() }),
  z.object({ room: Room, message: MessageEntry }),
);

/**
 * Client to server. Answers once the message is stored. Mentioned agents, and those `with` it, join.
 * A window on the room's folder becomes the host if there is none.
 */
export const sendMessage = defineRequest(
  'room/send',
  InRoom.extend({ ...typedMessage, with: z.array(z.string()).default([]) }),
  z.object({ room: Room, message: MessageEntry }),
);

/** Client to server. */
export const updateRoom = defineRequest(
  'room/update',
  InRoom.extend({ title: z.string().trim().min(1).max(120).optional(), maxIdleHops: MaxIdleHops.optional() }),
  Room,
);

/** Client to server. Starts `room/event`s; the snapshot arrives before the answer. */
export const openRoom = defineRequest('room/open', InRoom, z.object({ roomId: z.string() }));

/** Client to server. Ends the `room/event`s. The room's agents go on. */
export const closeRoom = defineRequest('room/close', InRoom, z.null());

/** Client to server. The newest page, or the one that an `earlier` cursor names. */
export const roomHistory = defineRequest(
  'room/history',
  InRoom.extend({ earlier: z.string().optional(), messagesOnly: z.boolean().default(false) }),
  TimelinePage,
);

/** Client to server. Start, Continue and Retry in one: hosts the room if need be and delivers all that is not done. */
export const resumeRoom = defineRequest('room/resume', InRoom, Room);

/** Client to server. Stops one room's sessions, or all. Answers when their processes are gone. No message is lost. */
export const stopRooms = defineRequest(
  'room/stop',
  InRoom.partial(),
  z.object({ stopped: z.array(z.string()) }),
);

/**
 * Client to server. Answers when no turn runs and none can start, after every event up to then.
 * The outcome's cost and denials count from the time `since`.
 */
export const waitForRoom = defineRequest('room/wait', InRoom.extend({ since: z.number() }), Outcome);

/** Server to the clients that opened the room. */
export const roomEvent = defineNotification('room/event', z.object({ roomId: z.string(), event: RoomEvent }));

/** Server to watching clients. */
export const roomChanged = defineNotification('room/changed', z.object({ room: Room }));

/** Server to watching clients. */
export const roomRemoved = defineNotification('room/removed', z.object({ roomId: z.string() }));
