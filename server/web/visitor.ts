/** Reaches the hub as the person behind a request, through the ordinary client, so that the hub's own checks decide. */
import { editorFeatures } from '../editor/rooms/features.ts';
import { connectPerson } from '../hub/client/connect.ts';
import { HubError, type PersonHub } from '../hub/client/hub.ts';
import type { Member } from '../hub/client/model.ts';
import type { Account } from '../protocol/index.ts';
import type { Credentials } from './cookies.ts';

export interface Visitor {
  person: Member;
  account: Account;
}

export function connectAs(ownUrl: string, credentials: Credentials | undefined): PersonHub {
  if (!credentials) throw signedOut();
  if ('apiKey' in credentials) return connectPerson(ownUrl, credentials.apiKey);
  // Only an answer to the browser can store a renewed token, so this one is used until it is refused.
  let isRefused = false;
  return connectPerson(ownUrl, {
    token: {
      current: () => (isRefused ? Promise.reject(signedOut()) : Promise.resolve(credentials.token)),
      reject: () => (isRefused = true),
    },
  });
}

export async function withHub<Result>(
  ownUrl: string,
  credentials: Credentials | undefined,
  work: (hub: PersonHub) => Promise<Result>,
): Promise<Result> {
  const hub = connectAs(ownUrl, credentials);
  try {
    return await work(hub);
  } finally {
    hub.close();
  }
}

export async function identify(hub: PersonHub, hubUrl: string): Promise<Visitor> {
  const [person, hubFeatures] = await Promise.all([hub.profile(), hub.features()]);
  const { id, name } = person;
  const features = editorFeatures(hubFeatures);
  return { person, account: { kind: 'shared', hubUrl, person: { id, name }, state: 'online', features } };
}

export function isUnauthorized(error: unknown): error is HubError {
  return error instanceof HubError && (error.status === 401 || error.status === 403);
}

function signedOut(): HubError {
  return new HubError(401, 'signed_out', 'You are signed out. Sign in again.');
}
