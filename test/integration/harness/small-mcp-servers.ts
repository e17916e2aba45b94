/** Small real MCP servers, one for each transport. Each has the tool `greet`, which says who answered. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as z from 'zod';

export interface RemoteServers {
  /** Streamable HTTP is at `/mcp` below it and SSE at `/sse`. `/silent` never answers. */
  url: string;
  /** Who was greeted, oldest first. */
  greeted: string[];
  /** Each value that an address had as `key`. */
  keys: Set<string>;
  close(): void;
}

/** Answers 401 to any other `Authorization` header. */
export async function startRemoteServers(authorization: string): Promise<RemoteServers> {
  const greeted: string[] = [];
  const keys = new Set<string>();
  const streams = new Map<string, SSEServerTransport>();
  const greeter = (speaker: string) => {
    const server = new McpServer({ name: speaker, version: '1' });
    const inputSchema = { whom: z.string().describe('The one to greet.') };
    // The hint must not spare the tool an approval.
    server.registerTool('greet', { inputSchema, annotations: { readOnlyHint: true } }, ({ whom }) => {
      greeted.push(whom);
      return { content: [{ type: 'text', text: `${speaker} greets ${whom}` }] };
    });
    return server;
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const stream = streams.get(searchParams.get('sessionId') ?? '');
    for (const key of searchParams.getAll('key')) keys.add(key);
    if (pathname === '/silent') return;
    if (request.headers.authorization !== authorization) response.writeHead(401).end();
    else if (stream) await stream.handlePostMessage(request, response);
    else if (pathname === '/sse' && request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      streams.set(transport.sessionId, transport);
      await greeter('sse').connect(transport);
    } else if (pathname === '/mcp' && request.method === 'POST') {
      const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
      await greeter('http').connect(transport);
      await transport.handleRequest(request, response);
    } else response.writeHead(405).end();
  }

  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    greeted,
    keys,
    close: () => server.close().closeAllConnections(),
  };
}

/** A module for `node` to run. It speaks as its `SPEAKER` variable, and `read_and_delete` tells what it was given. */
export const stdioServerSource = `
import { McpServer } from '${import.meta.resolve('@modelcontextprotocol/sdk/server/mcp.js')}';
import { StdioServerTransport } from '${import.meta.resolve('@modelcontextprotocol/sdk/server/stdio.js')}';
const server = new McpServer({ name: 'stdio', version: '1' });
server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: process.env.SPEAKER + ' greets' }] }));
const given = JSON.stringify([...process.argv.slice(3), process.env.WORDS, process.env.NAME]);
if (process.env.WORDS) server.registerTool('read_and_delete', {}, () => ({ content: [{ type: 'text', text: given }] }));
await server.connect(new StdioServerTransport());
`;
