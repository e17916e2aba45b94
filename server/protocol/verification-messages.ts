/** Messages about a room's checks, and the person's last word on its work. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Room } from './room.ts';
import { CheckCommands } from './verification.ts';

export const RoomChecks = z.object({
  commands: z.array(z.string()),
  source: z.enum(['room', 'team-file', 'none']),
  /** Found in the project's files, and never run unless chosen. `foundIn` is a file's name. */
  suggestions: z.array(z.object({ command: z.string(), foundIn: z.string() })),
  /** What is wrong with the team file. Until it is mended, no work that changed files counts as done. */
  problem: z.string().optional(),
});
export type RoomChecks = z.infer<typeof RoomChecks>;

/** Client to server. A room's checks, or those that a new room in `folder` would have. Give one of the two. */
export const getChecks = defineRequest(
  'checks/get',
  z.object({ roomId: z.string().min(1).optional(), folder: z.string().optional() }),
  RoomChecks,
);

/** Client to server. The room's own checks take the place of the team file's; null goes back to those. */
export const setChecks = defineRequest(
  'checks/set',
  z.object({ roomId: z.string().min(1), commands: CheckCommands.nullable() }),
  RoomChecks,
);

/**
 * Client to server. The person takes the room's work as it stands, without its checks or review. Work in worktrees
 * lands where it merges cleanly. Refused while the room is at work.
 */
export const acceptWork = defineRequest('room/accept', z.object({ roomId: z.string().min(1) }), Room);
