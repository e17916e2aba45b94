/** What a sign-in leaves in a secret store. */
import * as z from 'zod';

/** An OpenID provider, as a hub names it. */
export const ProviderChoice = z.object({
  issuer: z.string(),
  clientId: z.string(),
  scope: z.string(),
  audience: z.string().nullable(),
  /** Which of the provider's tokens the hub takes. */
  bearer: z.enum(['id_token', 'access_token']),
});
export type ProviderChoice = z.infer<typeof ProviderChoice>;

export const Session = z.object({
  version: z.literal(1),
  kind: z.literal('session'),
  provider: ProviderChoice,
  /** Kept from the sign-in, so that a later discovery cannot lead the refresh token elsewhere. */
  metadata: z.object({
    issuer: z.string(),
    token_endpoint: z.string(),
    revocation_endpoint: z.string().optional(),
    id_token_signing_alg_values_supported: z.array(z.string()).optional(),
  }),
  token: z.string(),
  refreshToken: z.string().optional(),
  /** Both by this machine's clock. */
  issuedAt: z.number(),
  expiresAt: z.number(),
});
export type Session = z.infer<typeof Session>;

export const PersonCredential = z.discriminatedUnion('kind', [
  Session,
  z.object({ version: z.literal(1), kind: z.literal('key'), token: z.string() }),
]);
export type PersonCredential = z.infer<typeof PersonCredential>;

/** Undefined for anything else, with no message: a parser's would quote the secret. */
export function parseCredential(text: string | undefined): PersonCredential | undefined {
  try {
    return PersonCredential.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
