/** Room tools that show git's view of the folder, since a read-only agent has no shell. */
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import { showChanges } from '../changes/showing.ts';
import type { Seat } from '../services.ts';
import { defineTool, wholeNumber } from './define.ts';

export function gitTools({ work, agentId }: Seat): RoomTool[] {
  const place = { path: z.string().optional(), page: wholeNumber.optional() };
  return [
    defineTool(
      'get_changes',
      "The real diff since the person's request (or the room) began, with new and committed files. author: only that agent's worktree.",
      { since: z.enum(['request', 'room']).optional(), author: z.string().optional(), ...place },
      (wanted) => showChanges(work, agentId, wanted),
    ),
    defineTool(
      'git_history',
      'git log, show or blame, read-only. show with revision "REV:path" reads an old file.',
      {
        action: z.enum(['log', 'show', 'blame']),
        revision: z.string().optional(),
        limit: wholeNumber.optional(),
        startLine: wholeNumber.optional(),
        endLine: wholeNumber.optional(),
        ...place,
      },
      async (query) => (await work.worktrees.placeOf(agentId)).workspace.history(query),
    ),
  ];
}
