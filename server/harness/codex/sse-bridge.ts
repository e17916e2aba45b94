/** Codex does not speak MCP's older SSE transport, so Band connects to such a server and serves its tools again. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { CallToolResultSchema, type Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { RoomTool } from '../coding-agent.ts';
import { startToolServer, type ToolServer } from '../tool-server.ts';

/** As long as Codex itself waits for a tool. */
const callTimeoutMs = 300_000;

/** Rejects, leaving nothing open, if the server fails or `signal` aborts first. */
export async function bridgeSse(
  { url, headers }: { url: string; headers: Record<string, string> },
  signal: AbortSignal,
): Promise<ToolServer> {
  signal.throwIfAborted();
  const client = new Client({ name: 'band', version: '1' });
  const transport = new SSEClientTransport(new URL(url), { requestInit: { headers } });
  // The transport waits for its first event for ever, whatever the signal says.
  const gaveUp = new Promise<never>((_, reject) => {
    signal.addEventListener('abort', () => reject(new Error('The server did not answer in time.')));
  });
  try {
    const tools = await Promise.race([client.connect(transport).then(() => listTools(client)), gaveUp]);
    const served = await startToolServer(tools.map((tool) => relay(client, tool)));
    return { ...served, close: () => client.close().finally(() => served.close()) };
  } catch (error) {
    await client.close();
    throw error;
  }
}

async function listTools(client: Client): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

function relay(client: Client, { name, description = '', inputSchema }: Tool): RoomTool {
  return {
    name,
    description,
    // The model sees the server's own schema, and the server does the checking.
    input: z.looseObject({}).meta({ ...inputSchema, id: undefined }),
    async run(input) {
      const answer = await client.callTool({ name, arguments: input }, undefined, { timeout: callTimeoutMs });
      const { content, structuredContent, isError } = CallToolResultSchema.parse(answer);
      const parts = content.map((part) => {
        if (part.type === 'text') return part.text;
        if (part.type === 'resource_link') return part.uri;
        return part.type === 'resource' && 'text' in part.resource
          ? part.resource.text
          : `[${part.type} left out]`;
      });
      const text = parts.length > 0 ? parts.join('\n') : JSON.stringify(structuredContent ?? {});
      if (isError) throw new Error(text);
      return text;
    },
  };
}
