/** What a sign-in to an MCP server leaves behind, and the addresses that its secrets may go to. */
import * as z from 'zod';
import type { McpSignInOutcome } from '../../protocol/index.ts';
import { isLoopback } from '../../protocol/loopback.ts';

/** Stored as JSON in a secret store. */
export const Grant = z.object({
  version: z.literal(1),
  name: z.string(),
  /** The one address that gets the access token. */
  url: z.string(),
  /** The OAuth resource indicator, as the server spells it. */
  resource: z.string().optional(),
  /** Kept from the sign-in, so that a later discovery cannot lead the refresh token elsewhere. */
  tokenEndpoint: z.string(),
  authMethods: z.array(z.string()).optional(),
  client: z.object({
    client_id: z.string(),
    client_secret: z.string().optional(),
    token_endpoint_auth_method: z.string().optional(),
  }),
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  issuedAt: z.number(),
  expiresAt: z.number().optional(),
});
export type Grant = z.infer<typeof Grant>;

/** Its message holds no secret. */
export class SignInFailure extends Error {
  constructor(
    readonly outcome: Exclude<McpSignInOutcome, 'authorized'>,
    message: string,
  ) {
    super(message);
  }
}

/** Two spellings of one address compare equal. Another path, port or query is another server. */
export function canonicalUrl(text: string): string {
  const url = new URL(text);
  url.hash = '';
  url.pathname = url.pathname.replace(/\/$/, '');
  return url.href;
}

/** Without a password or the values of its query. Variables stay, by name. */
export function shownUrl(url: string): string {
  const mask = (text: string): string => text.match(/\$?\{[^{}]+\}|\$\w+/g)?.join('') ?? '…';
  const [address = '', ...query] = url.split('?');
  const shown = address.replace(/(?<=^https?:\/\/)[^/\\#]*(?=@)/i, mask);
  return query.length === 0 ? shown : `${shown}?${query.join('?').replace(/(?<==)[^&]+/g, mask)}`;
}

/** Plain http is for a server on this machine, and only such a server may send Band to one. */
export function checkSecure(url: URL, mcpServer: URL): void {
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url) && isLoopback(mcpServer)))
    return;
  throw new SignInFailure(
    'misconfigured',
    `${url.protocol}//${url.host} is not https. Band signs in only over https, or to a server on this machine.`,
  );
}
