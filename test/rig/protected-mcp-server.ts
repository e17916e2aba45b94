/** An MCP server on loopback behind the MCP SDK's own OAuth router, with one tool: `find_issue`. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import type { OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthRouter,
} from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { OAuthClientInformationFull, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';

export const FOUND_ISSUE = 'The list loses its last line.';

export interface ProtectedServerOptions {
  /** With these, the provider registers no client by itself. */
  clients?: OAuthClientInformationFull[];
  /** Laid over the metadata that the MCP server gives about itself. */
  resourceMetadata?: object;
}

export class ProtectedMcpServer {
  /** Whether the person at the sign-in page agrees. */
  consents = true;
  tokenSeconds = 3600;
  /** Every pair of tokens so far, oldest first. */
  readonly issued: OAuthTokens[] = [];
  /** The Authorization header of every request to the MCP endpoint that had one. */
  readonly presented: string[] = [];
  /** Each works once. Clear it to revoke them. */
  readonly refreshTokens = new Set<string>();
  /** Clear it to end them early. */
  readonly accessTokens = new Map<string, { scopes: string[]; expiresAt: number }>();
  url = '';
  private readonly server = createServer();

  static async start(options: ProtectedServerOptions = {}): Promise<ProtectedMcpServer> {
    const started = new ProtectedMcpServer();
    await once(started.server.listen(0, '127.0.0.1'), 'listening');
    started.route(options);
    return started;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private route({ clients, resourceMetadata }: ProtectedServerOptions): void {
    const issuerUrl = new URL(`http://127.0.0.1:${(this.server.address() as AddressInfo).port}`);
    const resourceServerUrl = new URL('/mcp', issuerUrl);
    this.url = resourceServerUrl.href;
    const provider = this.provider(clients);
    const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
    const app = createMcpExpressApp();
    if (resourceMetadata) {
      const metadata = { resource: this.url, authorization_servers: [issuerUrl.href], ...resourceMetadata };
      app.get(new URL(resourceMetadataUrl).pathname, (_: unknown, response: ServerResponse) =>
        response.end(JSON.stringify(metadata)),
      );
    }
    app.use(mcpAuthRouter({ provider, issuerUrl, resourceServerUrl, scopesSupported: ['issues'] }));
    const guard = requireBearerAuth({ verifier: provider, resourceMetadataUrl, requiredScopes: ['issues'] });
    app.all('/mcp', guard, serveMcp);
    this.server.on('request', ({ url, headers }) => {
      if (url?.startsWith('/mcp') && headers.authorization) this.presented.push(headers.authorization);
    });
    this.server.on('request', app);
  }

  private provider(fixedClients: OAuthClientInformationFull[] | undefined): OAuthServerProvider {
    const clients = [...(fixedClients ?? [])];
    const codes = new Map<string, { challenge: string; scopes: string[] }>();
    const { accessTokens } = this;
    const issue = (scopes: string[], resource: URL | undefined): OAuthTokens => {
      if (resource?.href !== this.url)
        throw new InvalidGrantError('The token was asked for another resource.');
      const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
      accessTokens.set(access_token, { scopes, expiresAt: Date.now() / 1000 + this.tokenSeconds });
      this.refreshTokens.add(refresh_token);
      const tokens = { access_token, refresh_token, token_type: 'bearer', expires_in: this.tokenSeconds };
      this.issued.push(tokens);
      return tokens;
    };
    const codeOf = (code: string) => {
      const found = codes.get(code);
      if (!found) throw new InvalidGrantError('Unknown code.');
      return found;
    };
    const registerClient = (client: object) =>
      clients[clients.push(client as OAuthClientInformationFull) - 1]!;
    return {
      clientsStore: {
        getClient: (id) => clients.find(({ client_id }) => client_id === id),
        ...(!fixedClients && { registerClient }),
      },
      authorize: async (_client, { redirectUri, state = '', codeChallenge, scopes = [] }, response) => {
        const code = randomUUID();
        codes.set(code, { challenge: codeChallenge, scopes });
        const answer = new URLSearchParams(
          this.consents ? { code, state } : { error: 'access_denied', state },
        );
        response.redirect(`${redirectUri}?${answer.toString()}`);
      },
      challengeForAuthorizationCode: async (_client, code) => codeOf(code).challenge,
      exchangeAuthorizationCode: async (_client, code, _verifier, _redirect, resource) =>
        issue(codeOf(code).scopes, resource),
      exchangeRefreshToken: async (_client, token, _scopes, resource) => {
        if (!this.refreshTokens.delete(token)) throw new InvalidGrantError(`${token} is used up.`);
        return issue(['issues'], resource);
      },
      verifyAccessToken: async (token) => {
        const found = accessTokens.get(token);
        if (!found) throw new InvalidTokenError('Unknown token.');
        return { token, clientId: 'any', ...found };
      },
    };
  }
}

async function serveMcp(
  request: IncomingMessage & { body?: unknown },
  response: ServerResponse,
): Promise<void> {
  if (request.method !== 'POST') return void response.writeHead(405).end();
  const server = new McpServer({ name: 'tracker', version: '1.0.0' });
  server.registerTool('find_issue', { description: 'Finds the open issue.' }, () => ({
    content: [{ type: 'text', text: FOUND_ISSUE }],
  }));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  response.once('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}
