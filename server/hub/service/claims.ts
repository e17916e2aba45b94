/** Who a verified token says that its bearer is, and whether they may join. */
import type { JWTPayload } from 'jose';
import type { Identity } from '../store/accounts.ts';
import { slugOf } from '../store/members.ts';
import { storable } from '../wire/fields.ts';

/** Leaves room in a member's name for the number that tells namesakes apart. */
const NAME_LENGTH = 56;

export function identityOf(issuer: string, claims: JWTPayload & { sub: string }): Identity {
  // Some providers send the flag as text.
  const isVerified = claims.email_verified === true || claims.email_verified === 'true';
  const email = isVerified && typeof claims.email === 'string' ? claims.email : null;
  const fullName = [claims.given_name, claims.family_name]
    .filter((part) => typeof part === 'string')
    .join(' ');
  const names = [claims.name, fullName, claims.preferred_username, claims.nickname, claims.email].map(asName);
  return { issuer, subject: claims.sub, email, name: names.find((name) => slugOf(name) !== '') ?? 'Person' };
}

/** `allowed` holds addresses, and domains as `@domain`. A domain does not cover those below it. */
export function isAllowed({ email }: Identity, allowed: string[]): boolean {
  if (allowed.length === 0) return true;
  // Only ASCII is folded: the Kelvin sign must not pass for a "k".
  const address = (email ?? '').replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const domain = /@[^@]+$/.exec(address)?.[0];
  return allowed.some((entry) => entry === address || entry === domain);
}

/** One line that can follow an `@`. Of an address, only the part before the domain is shown to others. */
function asName(claim: unknown): string {
  if (typeof claim !== 'string') return '';
  const line = storable(claim.slice(0, 1000))
    .replace(/(?<=\S)@\S+/g, '')
    .replace(/\p{Bidi_Control}/gu, '')
    .replace(/[\s\p{Cc}@/\uFFFD]+/gu, ' ')
    .trim();
  return line
    .slice(0, NAME_LENGTH)
    .replace(/\p{Surrogate}$/u, '')
    .trim();
}
