/** Requests about MCP servers. */
import {
  authorizeMcpServer,
  cancelMcpSignIn,
  listMcpServers,
  mcpSignInOpened,
  removeMcpAuthorization,
  revokeMcpConfirmation,
} from '../../protocol/index.ts';
import { toolEnvironment } from '../../team/coding-tools.ts';
import { realFolder } from '../../team/hosting.ts';
import type { McpCatalog } from '../../team/mcp/catalog.ts';
import type { Feature } from '../feature.ts';

export const serveMcp: Feature =
  ({ team: { services } }) =>
  (client) => {
    let signIn: AbortController | undefined;
    const catalogOf = async (folder: string): Promise<McpCatalog> => {
      const { McpCatalog } = await import('../../team/mcp/catalog.ts');
      const environment = toolEnvironment(client.environment);
      return new McpCatalog(services, { folder: await realFolder(folder), environment });
    };

    client.handle(listMcpServers, async ({ folder }) => (await catalogOf(folder)).list());
    client.handle(revokeMcpConfirmation, async ({ folder, file }) => ({
      files: await (await catalogOf(folder)).revoke(file),
    }));
    client.receive(cancelMcpSignIn, () => signIn?.abort());
    client.handle(authorizeMcpServer, async ({ folder, server }) => {
      signIn?.abort();
      signIn = new AbortController();
      const signal = AbortSignal.any([signIn.signal, client.closed]);
      return (await catalogOf(folder)).authorize(server, client.peer.secretStore ?? services.secrets.file, {
        signal,
        openBrowser: (page) => client.notify(mcpSignInOpened, page),
      });
    });
    client.handle(removeMcpAuthorization, async ({ server }) => {
      const authorization = await services.mcpAuthorizations.remove(server);
      const message =
        `Removed the authorization for ${authorization.name}. Running agents keep it until they stop. ` +
        'To end it at the service too, revoke it there.';
      return { authorization, message };
    });
  };
