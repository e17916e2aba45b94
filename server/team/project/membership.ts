/** What a Start takes from the folder's team file. */
import type { Agent } from '../../protocol/index.ts';
import { findTeamFile, type LoadedTeam } from '../../roles/team-file/read.ts';
import type { Seat } from '../services.ts';
import type { StartContext } from '../session/mcp-servers.ts';

/** Reads the team file again, and gives the agent as far as the person has confirmed it. `team.project` may lie above the room's folder. */
export async function agentAtStart(
  seat: Seat,
  _context: StartContext,
): Promise<{ agent: Agent; team?: LoadedTeam }> {
  return { agent: seat.agent(), team: await findTeamFile(seat.files.folder) };
}
