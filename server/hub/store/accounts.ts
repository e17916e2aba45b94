/** People's accounts on a shared hub: those that an operator adds, and those that a sign-in provider vouches for. */
import type { HubUser, IssuedKey } from '../../protocol/hub-commands.ts';
import { notFound } from '../refusal.ts';
import { MemberName } from '../wire/fields.ts';
import { parseInput } from '../wire/input.ts';
import { listAgents } from './agents.ts';
import { createPerson, findByHandle, issueKey, personHandle } from './members.ts';
import type { Work } from './store.ts';
import type { Database, MemberRow } from './tables.ts';

export interface Identity {
  issuer: string;
  subject: string;
  /** Only an address that the provider has verified. */
  email: string | null;
  /** Valid as a member's name, also with a number after it. */
  name: string;
}

export type SignedInPerson = MemberRow & { disabled_at: number | null };

export async function addPerson(work: Work, name: string): Promise<IssuedKey> {
  const person = await createPerson(work, parseInput(MemberName, name, 'name'));
  return { id: person.id, apiKey: await issueKey(work, person) };
}

export async function replaceKey(work: Work, nameOrId: string): Promise<IssuedKey> {
  const person = await getPerson(work.database, nameOrId);
  return { id: person.id, apiKey: await issueKey(work, person) };
}

/** Keys are kept, so that enabling restores everything. Answers with the person's id. */
export async function setDisabled(work: Work, nameOrId: string, disabled: boolean): Promise<string> {
  const { database, now, changes } = work;
  const person = await getPerson(database, nameOrId);
  await database.deleteFrom('disabled_people').where('member_id', '=', person.id).execute();
  if (!disabled) return person.id;
  await database.insertInto('disabled_people').values({ member_id: person.id, disabled_at: now }).execute();
  for (const { id } of [person, ...(await listAgents(database, person))]) {
    changes.push({ type: 'key-revoked', memberId: id });
  }
  return person.id;
}

/** Oldest first. */
export async function listPeople(database: Database): Promise<HubUser[]> {
  const rows = await database
    .selectFrom('members')
    .leftJoin('identities', 'identities.member_id', 'members.id')
    .leftJoin('disabled_people', 'disabled_people.member_id', 'members.id')
    .leftJoin('api_keys', 'api_keys.member_id', 'members.id')
    .select(['id', 'name', 'handle', 'email', 'issuer', 'hash', 'disabled_at'])
    .where('kind', '=', 'person')
    .orderBy('members.created_at')
    .orderBy('id')
    .execute();
  return rows.map(({ hash, disabled_at, ...person }) => ({
    ...person,
    hasKey: hash !== null,
    disabled: disabled_at !== null,
  }));
}

/** By issuer and subject alone: a name or an address in a token never leads to somebody else's account. */
export function findSignedIn(database: Database, identity: Identity): Promise<SignedInPerson | undefined> {
  return database
    .selectFrom('identities')
    .innerJoin('members', 'members.id', 'identities.member_id')
    .leftJoin('disabled_people', 'disabled_people.member_id', 'members.id')
    .selectAll('members')
    .select('disabled_at')
    .where('issuer', '=', identity.issuer)
    .where('subject', '=', identity.subject)
    .executeTakeFirst();
}

/** Looks again first, since a client's first requests come together. */
export async function enrol(work: Work, identity: Identity): Promise<SignedInPerson> {
  const known = await findSignedIn(work.database, identity);
  if (known) return known;
  const { name: wanted, ...rest } = identity;
  let name = wanted;
  for (let suffix = 2; await findByHandle(work.database, personHandle(name)); suffix++)
    name = `${wanted} ${suffix}`;
  const person = await createPerson(work, name);
  await work.database
    .insertInto('identities')
    .values({ ...rest, member_id: person.id })
    .execute();
  return { ...person, disabled_at: null };
}

async function getPerson(database: Database, nameOrId: string): Promise<MemberRow> {
  const people = database.selectFrom('members').selectAll().where('kind', '=', 'person');
  const person =
    (await people.where('id', '=', nameOrId.toLowerCase()).executeTakeFirst()) ??
    (await findByHandle(database, personHandle(nameOrId)));
  if (!person) throw notFound(`This hub has no user "${nameOrId}". "band hub users" lists those it has.`);
  return person;
}
