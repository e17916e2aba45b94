/** The stored sign-ins to MCP servers, each renewed when a Start needs it. */
import { createHash } from 'node:crypto';
import { errorMessage, oneLine, Refusal, type McpAuthorization } from '../../protocol/index.ts';
import type { Secrets, SecretStore } from '../secrets.ts';
import { Serial } from '../serial.ts';
import { canonicalUrl, Grant, shownUrl, SignInFailure } from './grant.ts';

const KEY_PREFIX = 'mcp/';
const SHORTEST_REST_MS = 60_000;
/** For a provider that does not say how long its tokens last. */
const ASSUMED_LIFETIME_MS = 60 * 60_000;

interface Kept {
  grant: Grant;
  store: SecretStore;
}

export class McpAuthorizations {
  /** A refresh token works once, so whatever changes one authorization takes its turn. */
  private readonly turns = new Map<string, Serial>();
  /** Renewed, but its store failed just then, as when the window closed. The stored one is used up. */
  private readonly unsaved = new Map<string, Grant>();

  constructor(
    private readonly secrets: Secrets,
    private readonly log: (line: string) => void,
  ) {}

  /** `onProblem` hears of each store that cannot be read. */
  async list(onProblem = this.log): Promise<McpAuthorization[]> {
    const keys = await this.fromEachStore((store) => store.keys(), onProblem);
    const ours = [...new Set(keys.flat())].filter((key) => key.startsWith(KEY_PREFIX));
    const found = await Promise.all(ours.map((key) => this.find(key)));
    return found.flatMap((kept) => (kept ? present(kept) : [])).sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Replaces an earlier one, wherever that was kept. */
  save(grant: Grant, store: SecretStore): Promise<void> {
    const key = authorizationId(grant.url);
    return this.inTurn(key, async () => {
      // In this order, because another window may stand for the same storage.
      await store.set(key, JSON.stringify(Grant.parse(grant)));
      this.unsaved.delete(key);
      const others = this.secrets.stores.filter(({ kind }) => kind !== store.kind);
      await Promise.allSettled(others.map((other) => other.set(key, undefined)));
    });
  }

  async remove(server: string): Promise<McpAuthorization> {
    const all = await this.list();
    const id = URL.canParse(server) ? authorizationId(server) : server;
    const matches = all.filter((one) => one.id === id || one.url === server || sameName(one.name, server));
    const [match] = matches;
    if (matches.length > 1) {
      const urls = matches.map(({ url }) => url).join(', ');
      throw new Refusal('invalid-input', `Several servers go by that. Give one of their URLs: ${urls}`);
    }
    if (!match) {
      const stored = all.length > 0 ? `It has: ${all.map(({ name }) => name).join(', ')}. ` : '';
      throw new Refusal(
        'not-found',
        `Band has no authorization for that server. ${stored}One made in VS Code shows only while a window is connected.`,
      );
    }
    await this.inTurn(match.id, async () => {
      const holders = await this.fromEachStore(async (store) => ((await store.get(match.id)) ? [store] : []));
      await Promise.all(holders.flat().map((store) => store.set(match.id, undefined)));
      this.unsaved.delete(match.id);
    });
    return match;
  }

  /** Undefined if this address was never authorized. Throws a `SignInFailure` if its token is of no more use. */
  accessToken(url: string): Promise<string | undefined> {
    const key = authorizationId(url);
    return this.inTurn(key, async () => {
      const kept = await this.find(key);
      if (!kept) return undefined;
      let { grant } = kept;
      let failure = new SignInFailure('denied', 'The provider gave no way to renew it.');
      if (grant.refreshToken !== undefined && isDue(grant)) {
        const { refresh } = await import('./oauth.ts');
        try {
          grant = await refresh({ ...grant, refreshToken: grant.refreshToken });
        } catch (error) {
          failure = error as SignInFailure;
          if (failure.outcome === 'denied') grant = { ...grant, refreshToken: undefined };
        }
      }
      if (grant !== kept.grant || this.unsaved.has(key)) await this.keep(key, { grant, store: kept.store });
      if (hasExpired(grant)) throw failure;
      return grant.accessToken;
    });
  }

  private async keep(key: string, { grant, store }: Kept): Promise<void> {
    try {
      await store.set(key, JSON.stringify(grant));
      this.unsaved.delete(key);
    } catch (error) {
      this.unsaved.set(key, grant);
      this.log(`A renewed MCP authorization is not stored yet: ${errorMessage(error)}`);
    }
  }

  /** The newest, should several stores have one. */
  private async find(key: string): Promise<Kept | undefined> {
    const found = await this.fromEachStore(async (store) => {
      const grant = parseGrant(await store.get(key));
      return grant && authorizationId(grant.url) === key ? [{ grant, store }] : [];
    });
    const [newest] = found.flat().sort((a, b) => b.grant.issuedAt - a.grant.issuedAt);
    const unsaved = this.unsaved.get(key);
    return newest && unsaved && unsaved.issuedAt >= newest.grant.issuedAt
      ? { ...newest, grant: unsaved }
      : newest;
  }

  private async fromEachStore<Value>(
    read: (store: SecretStore) => Promise<Value>,
    onProblem = this.log,
  ): Promise<Value[]> {
    const results = await Promise.allSettled(this.secrets.stores.map(read));
    return results.flatMap((result) => {
      if (result.status === 'fulfilled') return [result.value];
      onProblem(`Stored authorizations cannot be read: ${oneLine(errorMessage(result.reason), 400)}`);
      return [];
    });
  }

  private inTurn<Result>(key: string, step: () => Promise<Result>): Promise<Result> {
    const turn = this.turns.get(key) ?? new Serial();
    this.turns.set(key, turn);
    return turn.run(step);
  }
}

/** A digest, because a store may show its keys and an address may hold a secret. */
export function authorizationId(url: string): string {
  return KEY_PREFIX + createHash('sha256').update(canonicalUrl(url)).digest('hex').slice(0, 32);
}

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** A running session keeps the token that it started with, so it gets at least half of a token's life. */
function isDue({ issuedAt, expiresAt = issuedAt + ASSUMED_LIFETIME_MS }: Grant): boolean {
  return expiresAt - Date.now() < Math.max((expiresAt - issuedAt) / 2, SHORTEST_REST_MS);
}

function hasExpired({ expiresAt = Infinity }: Grant): boolean {
  return expiresAt <= Date.now();
}

function present({ grant, store }: Kept): McpAuthorization {
  const state = hasExpired(grant) && grant.refreshToken === undefined ? 'expired' : 'authorized';
  return {
    id: authorizationId(grant.url),
    name: grant.name,
    url: shownUrl(grant.url),
    state,
    keptIn: store.kind,
  };
}

function parseGrant(text: string | undefined): Grant | undefined {
  if (text === undefined) return undefined;
  try {
    return Grant.parse(JSON.parse(text));
  } catch {
    throw new Error('One is damaged, or from a newer Band. Authorize its server again.');
  }
}
