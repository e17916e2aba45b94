/** Messages about what turns cost. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Cost } from './room.ts';

/** Client to server. A room's cost, by agent and by turn. */
export const roomCost = defineRequest(
  'cost/room',
  z.object({ roomId: z.string().min(1) }),
  z.object({ total: Cost }),
);
