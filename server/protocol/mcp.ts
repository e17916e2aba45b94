/** Messages about the MCP servers that Band hands to agents. None holds a token or a variable's value. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

export const McpAuthorization = z.object({
  /** Names it in `mcp/remove`. */
  id: z.string(),
  /** The server's name when it was authorized. */
  name: z.string(),
  /** Without a password or the values of its query. */
  url: z.string(),
  /** `expired` cannot be renewed, and needs a new sign-in. */
  state: z.enum(['authorized', 'expired']),
  keptIn: z.enum(['editor', 'file']),
});
export type McpAuthorization = z.infer<typeof McpAuthorization>;

export const ConfiguredMcpServer = z.object({
  name: z.string(),
  /** Relative to the folder, or starting at `~`. */
  file: z.string(),
  transport: z.enum(['stdio', 'http', 'sse']),
  /** As written, without a password or the values of its query. Null for `stdio`. */
  url: z.string().nullable(),
  /** Whether every writing agent gets it, or only those on Oh My Pi. */
  agents: z.enum(['all', 'omp']),
  /** Null for the person's own files, which need none. */
  confirmed: z.boolean().nullable(),
  authorization: McpAuthorization.shape.state.nullable(),
});
export type ConfiguredMcpServer = z.infer<typeof ConfiguredMcpServer>;

/** Client to server. The servers for a folder, and every stored authorization. It starts and contacts none. */
export const listMcpServers = defineRequest(
  'mcp/list',
  z.object({ folder: z.string() }),
  z.object({
    servers: z.array(ConfiguredMcpServer),
    authorizations: z.array(McpAuthorization),
    problems: z.array(z.string()),
  }),
);

export const McpSignInOutcome = z.enum([
  'authorized',
  'not-needed',
  'cancelled',
  'timed-out',
  'denied',
  'unreachable',
  'misconfigured',
]);
export type McpSignInOutcome = z.infer<typeof McpSignInOutcome>;

/**
 * Client to server. Signs in to a configured server, given by name or URL, and answers when that has ended. The
 * tokens go to the client's secret storage if it offered one, and else to a file. A second request cancels the first.
 */
export const authorizeMcpServer = defineRequest(
  'mcp/authorize',
  z.object({ folder: z.string(), server: z.string().trim().min(1) }),
  z.object({ outcome: McpSignInOutcome, message: z.string() }),
);

/** Server to the client that sent `mcp/authorize`: open `url` in a browser, which comes back to `redirectUrl`. */
export const mcpSignInOpened = defineNotification(
  'mcp/signIn',
  z.object({ url: z.string(), redirectUrl: z.string() }),
);

/** Client to server. Ends this connection's sign-in, as closing the connection does. */
export const cancelMcpSignIn = defineNotification('mcp/cancel', z.object({}));

/** Client to server. Forgets an authorization, given by id, name or URL. The service itself is not told. */
export const removeMcpAuthorization = defineRequest(
  'mcp/remove',
  z.object({ server: z.string().trim().min(1) }),
  z.object({ authorization: McpAuthorization, message: z.string() }),
);

/** Client to server. Takes back the yes to one of a folder's MCP files, or to all, so that the next Start asks. */
export const revokeMcpConfirmation = defineRequest(
  'mcp/revoke',
  z.object({ folder: z.string(), file: z.string().optional() }),
  z.object({ files: z.array(z.string()) }),
);
