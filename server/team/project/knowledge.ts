import type { RoomTool } from '../../harness/coding-agent.ts';
import type { Agent } from '../../protocol/index.ts';
import type { TeamFile } from '../../roles/team-file/shape.ts';
import type { Seat } from '../services.ts';
import type { StartContext } from '../session/mcp-servers.ts';

export interface TeamKnowledge {
  /** Follows the role text. */
  text: string;
  /** Absolute paths, inside the project, of single skills that the whole team has. */
  skills: string[];
  tools: RoomTool[];
}

/** What a session is given at its Start in a folder that has a team file. */
export function teamKnowledge(
  _seat: Seat,
  _agent: Agent,
  _team: TeamFile,
  _context: StartContext,
): Promise<TeamKnowledge> {
  return Promise.resolve({ text: '', skills: [], tools: [] });
}
