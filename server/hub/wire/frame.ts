/** A Phoenix Channels V2 frame, and the socket events that both ends name. */
import * as z from 'zod';

const Ref = z.union([z.string(), z.number(), z.null()]);
export type Ref = z.infer<typeof Ref>;

const Frame = z.tuple([Ref, Ref, z.string(), z.string(), z.unknown()]);
export type Frame = [joinRef: Ref, ref: Ref, topic: string, event: string, payload: unknown];

export const Reply = z.object({
  status: z.string(),
  response: z.object({ reason: z.unknown().optional() }).optional(),
});

/** On `room_participants`: something under the room's `team` changed, so read it again. */
export const ROOM_UPDATED = 'team.room_updated';

/** On `agent_control`: someone pressed Stop or Play, or interrupted a turn. */
export const AGENT_CONTROL = 'agent.control';

/** Answers undefined for anything that is not a frame. */
export function parseFrame(data: unknown): Frame | undefined {
  try {
    return Frame.parse(JSON.parse(String(data))) as Frame;
  } catch {
    return undefined;
  }
}
