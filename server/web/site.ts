/** Where a browser believes the hub to be, which behind a proxy is not where it listens. */
import type { IncomingMessage } from 'node:http';

export interface Site {
  origin: string;
  secure: boolean;
  /** Whether the request comes from one of the site's own pages. Browsers say so on every write and socket. */
  isOwnPage: boolean;
}

export function siteOf({ headers }: IncomingMessage, publicUrl: string | undefined): Site {
  const first = (value: string | string[] | undefined): string | undefined =>
    value?.toString().split(',')[0]?.trim();
  const host = first(headers['x-forwarded-host']) ?? headers.host ?? 'localhost';
  const publicOrigin = publicUrl === undefined ? undefined : new URL(publicUrl).origin;
  // A proxy need not say that it ends TLS. The page's own origin then tells.
  const isTls = first(headers['x-forwarded-proto']) === 'https' || headers.origin === `https://${host}`;
  const origin = publicOrigin ?? `${isTls ? 'https' : 'http'}://${host}`;
  return { origin, secure: origin.startsWith('https:'), isOwnPage: headers.origin === origin };
}
