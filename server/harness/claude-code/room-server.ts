/** Serves Band's room tools to Claude Code from inside this process. */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { McpServerConfig } from '@anthropic-ai/claude-agent-sdk';
import type { RoomTool } from '../coding-agent.ts';
import type { Sdk } from './sdk.ts';

export const roomToolPrefix = 'mcp__band__';

export function roomServers(sdk: Sdk, roomTools: RoomTool[] = []): Record<string, McpServerConfig> {
  if (roomTools.length === 0) return {};
  const tools = roomTools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: tool.input.shape,
    async handler(input: Record<string, unknown>) {
      // The call overtakes the message that announces it; let the `tool-use` event out first.
      await nextTick();
      // The server checks each field, which leaves the rules that span several.
      const checked = tool.input.safeParse(input);
      if (!checked.success) throw new Error(checked.error.issues.map((issue) => issue.message).join(' '));
      return { content: [{ type: 'text' as const, text: await tool.run(checked.data) }] };
    },
  }));
  // Without `alwaysLoad` the model would have to search for the tools before it could speak.
  return { band: sdk.createSdkMcpServer({ name: 'band', tools, alwaysLoad: true }) };
}
