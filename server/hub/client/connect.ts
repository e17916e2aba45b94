/** Clients for a hub at a URL, and what can be learnt of a hub beforehand. Nothing is opened until the first call. */
import * as z from 'zod';
import { TEAM_API } from '../wire/fields.ts';
import { AgentClient } from './agent-client.ts';
import { AgentLine } from './agent-line.ts';
import { hasStatus } from './answers.ts';
import { HubHttp } from './http.ts';
import type { AgentHub, Credential, Dialect, PersonHub } from './hub.ts';
import { Line } from './line.ts';
import type { Member } from './model.ts';
import { PersonClient } from './person-client.ts';
import { PublishedPersonClient } from './published/person-client.ts';
import type { Timing } from './timing.ts';

export interface SignInProvider {
  issuer: string;
  clientId: string;
  scope: string;
  audience: string | null;
  /** Which of the provider's tokens the hub takes. */
  bearer: 'id_token' | 'access_token';
}

const WireSignIn = z.object({
  provider: z
    .object({
      issuer: z.string(),
      client_id: z.string(),
      scope: z.string(),
      audience: z.string().nullable(),
      bearer: z.enum(['id_token', 'access_token']),
    })
    .nullable(),
});

export function connectPerson(
  url: string,
  credential: Credential,
  { dialect = 'team', timing }: { dialect?: Dialect; timing?: Timing } = {},
): PersonHub {
  const line = new Line(url, credential, 'me', { timing });
  return dialect === 'team' ? new PersonClient(line) : new PublishedPersonClient(line);
}

/** For a hub with our additions. `PersonHub.asAgent` suits any hub. */
export function connectAgent(url: string, apiKey: string, { timing }: { timing?: Timing } = {}): AgentHub {
  return new AgentClient(new AgentLine(url, apiKey, timing));
}

export async function probeHub(
  url: string,
  credential: Credential,
): Promise<{ dialect: Dialect; features: string[]; person: Member }> {
  const features = await using(connectPerson(url, credential), (hub) => hub.features().catch(ifNoRoute));
  const dialect = features ? 'team' : 'published';
  const person = await using(connectPerson(url, credential, { dialect }), (hub) => hub.profile());
  return { dialect, features: features ?? [], person };
}

/** Answers undefined for a hub that does not say how to sign in. */
export async function readSignIn(url: string): Promise<{ provider: SignInProvider | null } | undefined> {
  const path = `${TEAM_API}/sign-in`;
  const answer = await using(new HubHttp(url, undefined, { probePath: path }), (http) =>
    // A hub may want a key even for a route that it does not have.
    http
      .data(WireSignIn, { method: 'GET', path })
      .catch((error: unknown) => (hasStatus(error, 401) ? undefined : ifNoRoute(error))),
  );
  if (!answer?.provider) return answer && { provider: null };
  const { client_id: clientId, ...provider } = answer.provider;
  return { provider: { ...provider, clientId } };
}

/** A service with a web app may answer an unknown path with a page, or send it on to one. */
function ifNoRoute(error: unknown): undefined {
  if (hasStatus(error, 200, 302, 404)) return undefined;
  throw error;
}

async function using<Client extends { close(): void }, Result>(
  client: Client,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(client);
  } finally {
    client.close();
  }
}
