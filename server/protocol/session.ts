/** Messages about one agent in one room. `agent` is a name or an id, and each answer is the room as it then stands. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Room } from './room.ts';

const AgentInRoom = z.object({ roomId: z.string().min(1), agent: z.string().min(1) });

/** Client to server. It wakes only when mentioned. */
export const addParticipant = defineRequest('room/addParticipant', AgentInRoom, Room);

/** Client to server. Ends its session; the messages that it has not dealt with fail. */
export const removeParticipant = defineRequest('room/removeParticipant', AgentInRoom, Room);

/** Window to server. Hosts the room if need be, starts the agent's tool, and delivers all that it has not done. */
export const startSession = defineRequest('session/start', AgentInRoom, Room);

/** Client to server. Ends its tool. Its messages wait until it is started, or a person writes to it. */
export const stopSession = defineRequest('session/stop', AgentInRoom, Room);

/** Client to server. Ends the running turn, whose messages count as done. The tool stays warm. */
export const interruptSession = defineRequest('session/interrupt', AgentInRoom, Room);
