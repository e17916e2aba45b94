/** Keeps a browser's credentials in cookies that its scripts cannot read. No replica remembers a session. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import * as z from 'zod';
import { RefusalReason } from '../protocol/index.ts';
import type { Site } from './site.ts';

/** A browser drops a cookie of more than 4,096 bytes, and some providers' tokens are longer. */
const PIECE_CHARACTERS = 3800;
const MOST_PIECES = 3;

interface Cookie<Value> {
  name: string;
  schema: z.ZodType<Value>;
  seconds: number;
  sameSite: 'Strict' | 'Lax';
}

const Tokens = z.object({
  token: z.string().regex(/^[!-~]+$/),
  refreshToken: z.string().optional(),
  renewAt: z.coerce.number(),
  expiresAt: z.coerce.number(),
});
export type Tokens = z.infer<typeof Tokens>;

export const ApiKey = z.object({ apiKey: z.string().regex(/^[!-~]{1,1000}$/) });
export type Credentials = Tokens | z.infer<typeof ApiKey>;

const Attempt = z.object({ state: z.string(), verifier: z.string(), redirectUri: z.string() });
export type Attempt = z.infer<typeof Attempt>;

export const credentialsCookie: Cookie<Credentials> = {
  name: 'session',
  schema: z.union([Tokens, ApiKey]),
  seconds: 30 * 24 * 3600,
  sameSite: 'Strict',
};

/** `Lax`, because it must come along when the provider sends the browser back. */
export const attemptCookie: Cookie<Attempt> = {
  name: 'attempt',
  schema: Attempt,
  seconds: 900,
  sameSite: 'Lax',
};

/** Why the last sign-in failed. In the address, anybody could put words on the page. */
export const problemCookie = {
  name: 'problem',
  schema: z.object({ reason: RefusalReason, message: z.string() }),
  seconds: 60,
  sameSite: 'Strict',
} as const;

export class Cookies {
  private readonly received = new Map<string, string>();

  constructor(
    { headers }: IncomingMessage,
    private readonly site: Site,
  ) {
    for (const [, name = '', value = ''] of (headers.cookie ?? '').matchAll(/([^\s;=]+)=([^;]*)/g))
      this.received.set(name, value);
  }

  read<Value>({ name, schema }: Cookie<Value>): Value | undefined {
    // A GET has no `Origin`, so it may not be known that a proxy ended TLS.
    const secure = this.site.secure || this.received.has(this.pieceName(name, 0, true));
    const pieces = Array.from({ length: MOST_PIECES }, (_, index) =>
      this.received.get(this.pieceName(name, index, secure)),
    );
    return schema.safeParse(Object.fromEntries(new URLSearchParams(pieces.join('')))).data;
  }

  /** Undefined removes it. */
  write<Value extends object>(
    response: ServerResponse,
    cookie: Cookie<Value>,
    value: Value | undefined,
  ): void {
    const fields = Object.entries(value ?? {}).flatMap<[string, string]>(([name, field]) =>
      typeof field === 'string' || typeof field === 'number' ? [[name, String(field)]] : [],
    );
    const text = new URLSearchParams(fields).toString();
    if (text.length > MOST_PIECES * PIECE_CHARACTERS)
      throw new RangeError("the provider's tokens are too long for a browser to keep");
    const secure =
      this.site.secure || [...this.received.keys()].some((name) => name.startsWith('__Host-band'));
    for (let index = 0; index < MOST_PIECES; index++) {
      const name = this.pieceName(cookie.name, index, secure);
      const piece = text.slice(index * PIECE_CHARACTERS, (index + 1) * PIECE_CHARACTERS);
      if (!piece && !this.received.has(name)) continue;
      const attributes = `Path=/; Max-Age=${piece ? cookie.seconds : 0}; HttpOnly; SameSite=${cookie.sameSite}`;
      response.appendHeader('set-cookie', `${name}=${piece}; ${attributes}${secure ? '; Secure' : ''}`);
    }
  }

  /** Cookies know no ports, so two hubs on one host would otherwise sign each other's people out. */
  private pieceName(name: string, index: number, secure: boolean): string {
    const port = /:(\d+)$/.exec(this.site.origin)?.[1];
    return `${secure ? '__Host-' : ''}band${port ? `-${port}` : ''}-${name}-${index}`;
  }
}
