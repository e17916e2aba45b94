/** Holds each of Claude Code's calls that may write until `beforeWrite` is done. */
import type { HookCallback, HookCallbackMatcher } from '@anthropic-ai/claude-agent-sdk';
import { errorMessage } from '../../protocol/refusal.ts';
import { mayWrite, type CodingAgentOptions } from '../coding-agent.ts';
import { roomToolPrefix } from './room-server.ts';
import { kindOfTool } from './tool-calls.ts';

/** A call can go ahead when its hook runs out of time, and the folder may be busy with another room's checks. */
const WAIT_SECONDS = 24 * 60 * 60;

export function writeGate(agent: CodingAgentOptions): HookCallbackMatcher {
  const hold: HookCallback = async (input) => {
    try {
      if (input.hook_event_name === 'PreToolUse' && mayWrite(kindOfTool(input.tool_name)))
        await agent.beforeWrite?.();
      return {};
    } catch (error) {
      return {
        hookSpecificOutput: {
          hookEventName: 'PreToolUse',
          permissionDecision: 'deny',
          permissionDecisionReason: `Band could not note the files first: ${errorMessage(error)}`,
        },
      };
    }
  };
  return { matcher: `^(?!${roomToolPrefix})`, hooks: [hold], timeout: WAIT_SECONDS };
}
