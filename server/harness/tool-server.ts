/** Serves one session's tools as the MCP server `band`, over streamable HTTP on loopback. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { limits } from '../protocol/limits.ts';
import type { RoomTool } from './coding-agent.ts';

export const toolServerName = 'band';

export interface ToolServer {
  url: string;
  /** Holds the session's token. Send it through the tool's protocol: its shell can read its environment and arguments. */
  headers: { Authorization: string };
  /** Resolves once a client has been sent the list of tools. */
  listed: Promise<void>;
  close(): Promise<void>;
}

export async function startToolServer(tools: RoomTool[]): Promise<ToolServer> {
  const authorization = `Bearer ${randomBytes(32).toString('base64url')}`;
  let onListed!: () => void;
  const listed = new Promise<void>((resolve) => (onListed = resolve));
  const server = createServer((request, response) => {
    const refusal = refusalOf(request, authorization);
    if (refusal) response.writeHead(refusal.status, { 'content-type': 'text/plain' }).end(refusal.text);
    else answer(tools, request, response, onListed).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    headers: { Authorization: authorization },
    listed,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function refusalOf(
  request: IncomingMessage,
  authorization: string,
): { status: number; text: string } | undefined {
  const host = `127.0.0.1:${request.socket.localPort}`;
  const { origin } = request.headers;
  if (request.headers.host !== host || (origin !== undefined && origin !== `http://${host}`)) {
    return { status: 403, text: 'Band serves its tools only to the coding tool that it started.' };
  }
  const [given, expected] = [Buffer.from(request.headers.authorization ?? ''), Buffer.from(authorization)];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    return { status: 401, text: "This is not the session's token." };
  }
  if (request.url !== '/mcp') return { status: 404, text: 'The tools are at /mcp.' };
  // The server keeps no state, so it has no event stream to GET and no session to DELETE.
  return request.method === 'POST' ? undefined : { status: 405, text: 'Use POST.' };
}

async function answer(
  tools: RoomTool[],
  request: IncomingMessage,
  response: ServerResponse,
  onListed: () => void,
): Promise<void> {
  const server = new McpServer({ name: toolServerName, version: '1' });
  for (const tool of tools) {
    server.registerTool(tool.name, { description: tool.description, inputSchema: tool.input }, (input) =>
      tool.run(input).then(
        (text) => resultOf(text, false),
        (error: unknown) => resultOf(error instanceof Error ? error.message : String(error), true),
      ),
    );
  }
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: limits.frameBytes,
  });
  // The server calls a handler that was set before it connected, and then its own.
  transport.onmessage = (message) => {
    if ('method' in message && message.method === 'tools/list') response.on('close', onListed);
  };
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

/** Text cut in the middle of a surrogate pair is JSON that strict parsers refuse; a trip through UTF-8 mends it. */
function resultOf(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text: Buffer.from(text).toString() }], isError };
}
