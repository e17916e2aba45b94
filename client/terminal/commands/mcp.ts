/** `band mcp`: the MCP servers that agents get in this folder, and signing in to them. */
import {
  authorizeMcpServer,
  type ConfiguredMcpServer,
  listMcpServers,
  mcpSignInOpened,
  removeMcpAuthorization,
  revokeMcpConfirmation,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';
import { offerSignInPage } from '../sign-in-page.ts';

export async function list(options: OutputOptions): Promise<void> {
  const { servers, authorizations, problems } = await withServer((client) =>
    client.request(listMcpServers, { folder: process.cwd() }),
  );
  for (const problem of problems) warn(problem);
  const serverRows = servers.map((server) => [
    server.name,
    server.file,
    server.agents === 'all' ? 'every tool' : 'Oh My Pi',
    stateOf(server),
    server.url ?? 'local command',
  ]);
  const authorizationRows = authorizations.map(({ name, state, keptIn, url }) => [name, state, keptIn, url]);
  const tableOf = (heading: string[], rows: string[][]): string[] =>
    table([heading.map(dim), ...rows.map((row) => row.map(printableLine))]);
  print(
    options,
    [
      ...servers.map((server) => ({ type: 'mcp-server', ...server })),
      ...authorizations.map((authorization) => ({ type: 'mcp-authorization', ...authorization })),
    ],
    [
      ...(servers.length > 0
        ? tableOf(['SERVER', 'FILE', 'FOR', 'STATE', 'ADDRESS'], serverRows)
        : [
            'Band hands agents no MCP server here. Add one to .vscode/mcp.json, or for Oh My Pi to .omp/mcp.json.',
          ]),
      ...(authorizations.length > 0
        ? ['', ...tableOf(['AUTHORIZATION', 'STATE', 'KEPT IN', 'ADDRESS'], authorizationRows)]
        : []),
    ],
  );
}

/** Ctrl+C closes the connection, which cancels the sign-in. */
export async function authorize(
  server: string,
  options: OutputOptions & { browser: boolean },
): Promise<void> {
  const { outcome, message } = await withServer((client) => {
    client.on(mcpSignInOpened, (page) => offerSignInPage(options, { type: 'mcp-sign-in', ...page }));
    return client.request(authorizeMcpServer, { folder: process.cwd(), server });
  });
  const succeeded = outcome === 'authorized' || outcome === 'not-needed';
  print(options, { type: 'mcp-sign-in-ended', outcome, message }, succeeded ? printableLine(message) : []);
  if (succeeded) return;
  warn(message);
  process.exitCode = exitCodes.failed;
}

export async function remove(server: string, options: OutputOptions): Promise<void> {
  const { authorization, message } = await withServer((client) =>
    client.request(removeMcpAuthorization, { server }),
  );
  print(options, { type: 'mcp-authorization-removed', ...authorization }, printableLine(message));
}

export async function revoke(file: string | undefined, options: OutputOptions): Promise<void> {
  const { files } = await withServer((client) =>
    client.request(revokeMcpConfirmation, { folder: process.cwd(), file }),
  );
  print(
    options,
    files.map((one) => ({ type: 'mcp-confirmation-revoked', file: one })),
    files.length > 0
      ? `Took back the yes to ${files.join(' and ')}. Running agents keep their servers, and the next Start asks again.`
      : 'No MCP file is confirmed in this folder.',
  );
}

function stateOf({ confirmed, authorization }: ConfiguredMcpServer): string {
  const confirmation = confirmed === null ? 'yours' : confirmed ? 'confirmed' : 'not confirmed';
  return authorization ? `${confirmation}, ${authorization}` : confirmation;
}
