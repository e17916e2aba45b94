/** Room tools that produce the evidence for "done". */
import type { RoomTool } from '../../harness/coding-agent.ts';
import type { Seat } from '../services.ts';

export function verificationTools(_seat: Seat): RoomTool[] {
  return [];
}
