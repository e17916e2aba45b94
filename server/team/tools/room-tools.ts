/** The tools of the MCP server `band`, bound to one session. None waits for a teammate. */
import type { RoomTool } from '../../harness/coding-agent.ts';
import type { Seat } from '../services.ts';
import type { Voice } from '../session/voice.ts';
import { fileTools } from './file-tools.ts';
import { gitTools } from './git-tools.ts';
import { messageTools } from './message-tools.ts';
import { taskTools } from './task-tools.ts';
import { verificationTools } from './verification-tools.ts';

export function roomTools(seat: Seat, voice: () => Voice | undefined): RoomTool[] {
  return [
    ...messageTools(seat, voice),
    ...taskTools(seat),
    ...fileTools(seat),
    ...gitTools(seat),
    ...verificationTools(seat),
  ];
}
