/** Room tools that produce the evidence for "done". */
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import { Verdict } from '../../protocol/index.ts';
import { clip } from '../clip.ts';
import { requireByName } from '../conversation/addressing.ts';
import { findByName } from '../conversation/mentions.ts';
import type { Seat } from '../services.ts';
import type { AgentReference } from '../work/workplace.ts';
import { defineTool } from './define.ts';

const REVIEW_BYTES = 16_000;

export function verificationTools({ hub, roomId, agentId, agent, work }: Seat): RoomTool[] {
  const { evidence } = work.verification;
  const self = (): AgentReference => ({ id: agentId, name: agent().name });
  const idOf = async (name: string | undefined): Promise<string | undefined> => {
    if (!name) return undefined;
    const { participants } = await hub.getRoom(roomId);
    // A worktree outlasts its agent's place in the room.
    const worktrees = ((await work.worktrees.standing()) ?? []).map((one) => ({ ...one, id: one.agentId }));
    return (findByName(worktrees, name) ?? requireByName(participants, name)).id;
  };
  const author = z.string().optional();
  return [
    defineTool(
      'run_checks',
      "Band runs the room's checks. Work is done only once they pass.",
      { author },
      async (input) => evidence.runChecks(self(), await idOf(input.author)),
    ),
    defineTool(
      'review',
      "Record your verdict on another agent's changes as they are now. It wakes nobody.",
      { verdict: Verdict, text: z.string(), author },
      async ({ verdict, text, ...input }) =>
        evidence.review(self(), {
          verdict,
          text: clip(text, REVIEW_BYTES),
          authorId: await idOf(input.author),
        }),
    ),
  ];
}
