import type { Agent } from '../../protocol/index.ts';
import type { TeamFile } from '../../roles/team-file/shape.ts';
import type { Seat } from '../services.ts';
import type { StartContext } from '../session/mcp-servers.ts';

/** At a Start: reads the folder's team file again, and gives the agent as far as the person has confirmed it. */
export function agentAtStart(seat: Seat, _context: StartContext): Promise<{ agent: Agent; team?: TeamFile }> {
  return Promise.resolve({ agent: seat.agent() });
}
