/** Messages about rooms. A `roomId` may also be the start of an id, if only one room has it. */
import * as z from 'zod';
import { Budget } from './budget.ts';
import { defineNotification, defineRequest } from './define.ts';
import { limits } from './limits.ts';
import { RoomEvent } from './room-view.ts';
import { Outcome, Room } from './room.ts';
import { MessageEntry, TimelineFilter, TimelinePage } from './timeline.ts';
import { CheckCommands } from './verification.ts';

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
  z.object({
    ...typedMessage,
    with: z.array(z.string()).default([]),
    maxIdleHops: MaxIdleHops.optional(),
    checks: CheckCommands.optional(),
    budget: Budget.optional(),
  }),
  z.object({ room: Room, message: MessageEntry }),
);

/**
 * Client to server. Answers once the message is stored. Mentioned agents, and those `with` it, join.
 * A window on the room's folder becomes the host if there is none.
 */
export const sendMessage = defineRequest(
  'room/send',
  InRoom.extend({
    ...typedMessage,
    with: z.array(z.string()).default([]),
    /** From `file/upload`. With any, the text may be empty. */
    attachmentIds: z
      .array(z.string())
      .max(limits.attachments, `a message holds at most ${limits.attachments} files`)
      .default([]),
  }),
  z.object({ room: Room, message: MessageEntry }),
);

/** Client to server. */
export const updateRoom = defineRequest(
  'room/update',
  InRoom.extend({
    title: z.string().trim().min(1).max(120).optional(),
    /** Archiving stops the room's sessions. A new message brings the room back. */
    archived: z.boolean().optional(),
    maxIdleHops: MaxIdleHops.optional(),
  }),
  Room,
);

/** Client to server. Starts `room/event`s; the snapshot arrives before the answer. */
export const openRoom = defineRequest('room/open', InRoom, z.object({ roomId: z.string() }));

/** Client to server. Ends the `room/event`s. The room's agents go on. */
export const closeRoom = defineRequest('room/close', InRoom, z.null());

/** Client to server. The newest page, or the one that a cursor names, or the one `around` a message's sequence. */
export const roomHistory = defineRequest(
  'room/history',
  InRoom.extend({
    earlier: z.string().optional(),
    later: z.string().optional(),
    around: z.number().int().min(1).optional(),
    /** The message that a page is `around` is in it whatever the filter says. */
    filter: TimelineFilter.default({}),
  }),
  TimelinePage,
);

/** Client to server. Stops the room's sessions, and deletes its messages, files and activity for good. */
export const deleteRoom = defineRequest('room/delete', InRoom, z.null());

/** Client to server. The person has seen the messages up to this one. The mark never moves back. */
export const markRead = defineRequest(
  'room/markRead',
  InRoom.extend({ sequence: z.number().int().min(0) }),
  z.null(),
);

export const SearchHit = z.object({
  roomId: z.string(),
  roomTitle: z.string(),
  sequence: z.number(),
  at: z.number(),
  from: z.string(),
  /** One line of plain text around the first match. */
  excerpt: z.string(),
});
export type SearchHit = z.infer<typeof SearchHit>;

/** Client to server. The newest messages that hold every word of `query`, in any letter case. */
export const searchMessages = defineRequest(
  'room/search',
  z.object({ query: z.string().trim().min(1).max(200), folder: z.string().optional() }),
  z.object({ hits: z.array(SearchHit), more: z.boolean() }),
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
