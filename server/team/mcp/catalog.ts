/** A folder's MCP servers as the person manages them: listing, signing in, and taking a yes back. */
import { relative, resolve, sep } from 'node:path';
import type { Place } from '../../harness/mcp/sources.ts';
import {
  oneLine,
  Refusal,
  type authorizeMcpServer,
  type listMcpServers,
  type ResultOf,
} from '../../protocol/index.ts';
import type { SecretStore } from '../secrets.ts';
import type { Services } from '../services.ts';
import { authorizationId, sameName } from './authorizations.ts';
import { effectiveEntries, readConfiguration } from './configuration.ts';
import { review } from './effects.ts';
import { shownUrl, SignInFailure } from './grant.ts';
import type { SignInOptions, SignInTarget } from './oauth.ts';
import { resolveUrl } from './resolve.ts';
import type { RemoteDefinition, ServerEntry } from './server-file.ts';
import { UnusableServer, Variables } from './variables.ts';

interface Listed {
  entry: ServerEntry;
  confirmed: boolean | null;
  variables: Variables;
  /** Of the authorization that it would use. */
  id?: string;
}

export class McpCatalog {
  constructor(
    private readonly services: Pick<Services, 'confirmations' | 'mcpAuthorizations'>,
    private readonly place: Place,
  ) {}

  async list(): Promise<ResultOf<typeof listMcpServers>> {
    const { listed, problems } = await this.read();
    const authorizations = await this.services.mcpAuthorizations.list((problem) => problems.push(problem));
    const servers = listed.map(({ entry: { name, source, definition }, confirmed, id }) => ({
      name,
      file: source.label,
      transport: definition.type,
      url: definition.type === 'stdio' ? null : shownUrl(definition.url),
      agents: source.dialect === 'vscode' ? ('all' as const) : ('omp' as const),
      confirmed,
      authorization: authorizations.find((one) => one.id === id)?.state ?? null,
    }));
    return { servers, authorizations, problems };
  }

  async authorize(
    server: string,
    store: SecretStore,
    options: SignInOptions,
  ): Promise<ResultOf<typeof authorizeMcpServer>> {
    const [target, { signIn }] = await Promise.all([this.target(server), import('./oauth.ts')]);
    const name = oneLine(target.name, 80);
    // A store that cannot be used should say so before the person has signed in.
    await store.keys();
    try {
      await this.services.mcpAuthorizations.save(await signIn(target, options), store);
      return {
        outcome: 'authorized',
        message: `${name} is authorized. Oh My Pi agents use it from their next Start.`,
      };
    } catch (error) {
      if (!(error instanceof SignInFailure)) throw error;
      const verdict = error.outcome === 'not-needed' ? 'needs no authorization' : 'was not authorized';
      return { outcome: error.outcome, message: `${name} ${verdict}. ${error.message}` };
    }
  }

  async revoke(file?: string): Promise<string[]> {
    const { folder } = this.place;
    const { confirmations } = this.services;
    const [{ files }, accepted] = await Promise.all([
      readConfiguration('omp', this.place),
      confirmations.acceptedIn(folder),
    ]);
    const confirmed = files.map(({ source }) => source.label).filter((label) => accepted.has(label));
    const wanted = file && relative(folder, resolve(folder, file)).replaceAll(sep, '/');
    const revoked = confirmed.filter((label) => wanted === undefined || sameName(label, wanted));
    if (wanted !== undefined && revoked.length === 0) {
      const others = confirmed.length > 0 ? ` Confirmed are: ${confirmed.join(', ')}.` : '';
      throw new Refusal('not-found', `${file} is not a confirmed MCP file of this folder.${others}`);
    }
    for (const label of revoked) await confirmations.revoke(folder, label);
    return revoked;
  }

  private async target(server: string): Promise<SignInTarget> {
    const { listed, problems } = await this.read();
    const wantedId = URL.canParse(server) ? authorizationId(server) : null;
    const match =
      listed.find(({ entry, id }) => entry.name === server || id === wantedId) ??
      listed.find(({ entry }) => sameName(entry.name, server));
    if (!match) {
      const names = listed
        .filter(({ entry }) => entry.definition.type !== 'stdio')
        .map(({ entry }) => entry.name);
      const message = [
        "That server is not in Oh My Pi's configuration. Add it to .omp/mcp.json or ~/.omp/agent/mcp.json first.",
        ...(names.length > 0 ? [`Configured are: ${oneLine(names.join(', '), 500)}.`] : []),
        ...problems,
      ];
      throw new Refusal('not-found', message.join(' '));
    }
    const { name, definition, source } = match.entry;
    const refuse = (why: string): Refusal =>
      new Refusal('invalid-input', `${name} cannot be authorized. ${why}`);
    if (definition.type === 'stdio') throw refuse('It runs on this machine, and has no sign-in.');
    if (match.confirmed === false && usesVariables(definition, match.variables)) {
      throw refuse(
        `${source.label} would send it your variables. Start an Oh My Pi agent here and confirm that file first.`,
      );
    }
    try {
      return { name, ...expand(definition, match.variables) };
    } catch (error) {
      throw error instanceof UnusableServer ? refuse(error.message) : error;
    }
  }

  /** Oh My Pi's files include the one that every tool gets. */
  private async read(): Promise<{ listed: Listed[]; problems: string[] }> {
    const { files, place } = await readConfiguration('omp', this.place);
    const accepted = await this.services.confirmations.acceptedIn(place.folder);
    const reviews = await Promise.all(files.map((file) => review(file, place)));
    const effective = effectiveEntries(reviews.map(({ file }) => file));
    const listed = reviews.flatMap(({ file: { entries, source }, request }) =>
      entries
        .filter((entry) => effective.includes(entry) || source.dialect === 'vscode')
        .map((entry) => {
          const variables = new Variables(source.dialect, place);
          const url = entry.definition.type === 'stdio' ? '' : variables.expand(entry.definition.url);
          const confirmed = source.scope === 'user' ? null : accepted.get(source.label) === request.digest;
          return { entry, confirmed, variables, id: URL.canParse(url) ? authorizationId(url) : undefined };
        }),
    );
    return { listed, problems: reviews.flatMap(({ file }) => file.problems) };
  }
}

function usesVariables({ url, oauth }: RemoteDefinition, variables: Variables): boolean {
  return [url, ...Object.values(oauth)].some((value) => variables.namesIn(String(value)).length > 0);
}

function expand({ type, url, oauth }: RemoteDefinition, variables: Variables): Omit<SignInTarget, 'name'> {
  const settings = Object.entries(oauth).map(([key, value]) => [
    key,
    typeof value === 'string' ? variables.expand(value) : value,
  ]);
  const [unset] = variables.missing;
  if (unset !== undefined) throw new UnusableServer(`Set the variable ${oneLine(unset, 80)} first.`);
  return { type, url: resolveUrl(url, variables), oauth: Object.fromEntries(settings) };
}
