/** People and agents: their names, handles and keys. */
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import type { SelectQueryBuilder } from 'kysely';
import { Refusal } from '../refusal.ts';
import type { Work } from './store.ts';
import { memberSummary, type Database, type MemberRow, type MemberSummary, type Tables } from './tables.ts';

export async function createPerson(work: Work, name: string): Promise<MemberRow> {
  const handle = personHandle(name);
  if (await findByHandle(work.database, handle)) {
    throw new Refusal(422, 'name_taken', `The handle "${handle}" is taken. Choose another name.`);
  }
  const id = randomUUID();
  return insertMember(work, { id, kind: 'person', owner_id: id, name, handle, description: '', role: null });
}

export async function insertMember(
  { database, now }: Work,
  member: MemberSummary & { description: string; team_key?: string },
): Promise<MemberRow> {
  return database
    .insertInto('members')
    .values({ team_key: '', ...member, name_key: nameKey(member.name), created_at: now, updated_at: now })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function updateMember(
  { database, now }: Work,
  id: string,
  change: Partial<MemberRow>,
): Promise<MemberRow> {
  return database
    .updateTable('members')
    .set({ ...change, updated_at: now })
    .where('id', '=', id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function findByHandle(database: Database, handle: string): Promise<MemberRow | undefined> {
  return database
    .selectFrom('members')
    .selectAll()
    .where('handle', '=', handle)
    .where('deleted_at', 'is', null)
    .executeTakeFirst();
}

/** Looks members up by id, deleted ones too. */
export async function loadMembers(database: Database, ids: string[]): Promise<(id: string) => MemberSummary> {
  const query = database.selectFrom('members').select(memberSummary);
  const rows = ids.length > 0 ? await query.where('id', 'in', [...new Set(ids)]).execute() : [];
  const members = new Map(rows.map((row) => [row.id, row]));
  return (id) => {
    const member = members.get(id);
    if (!member) throw new Error(`The store refers to member ${id}, which it does not hold.`);
    return member;
  };
}

/**
 * Whom the caller may bring into a room: its own household, and for a person also other people.
 * An agent is not offered other teams' agents, nor one whose name its own team uses.
 */
export async function listPeers(database: Database, caller: MemberRow): Promise<MemberRow[]> {
  const peers = await database
    .selectFrom('members')
    .selectAll()
    .where('deleted_at', 'is', null)
    .where('id', '<>', caller.id)
    .where('owner_id', 'not in', disabledPeople(database))
    .where((row) => {
      const household = row('owner_id', '=', caller.owner_id);
      return caller.kind === 'person' ? household.or('kind', '=', 'person') : household;
    })
    .execute();
  if (caller.kind === 'person') return peers;
  const teammates = [caller, ...peers].filter(({ team_key }) => team_key === caller.team_key);
  const names = new Set(teammates.map(({ name_key }) => name_key));
  return peers.filter(
    (peer) => teammates.includes(peer) || (peer.team_key === '' && !names.has(peer.name_key)),
  );
}

/** Replaces any earlier key. The answer is the only copy of the new one. */
export async function issueKey(work: Work, member: MemberRow): Promise<string> {
  await revokeKeys(work, member.id);
  const key = `band_${member.kind === 'agent' ? 'a' : 'u'}_${randomBytes(32).toString('base64url')}`;
  await work.database
    .insertInto('api_keys')
    .values({ hash: hashOf(key), member_id: member.id, created_at: work.now })
    .execute();
  return key;
}

export async function revokeKeys(work: Work, memberId: string): Promise<void> {
  await work.database.deleteFrom('api_keys').where('member_id', '=', memberId).execute();
  work.changes.push({ type: 'key-revoked', memberId });
}

export function findKeyHolder(database: Database, key: string): Promise<MemberRow | undefined> {
  return database
    .selectFrom('api_keys')
    .innerJoin('members', 'members.id', 'api_keys.member_id')
    .selectAll('members')
    .where('hash', '=', hashOf(key))
    .where('owner_id', 'not in', disabledPeople(database))
    .executeTakeFirst();
}

function disabledPeople(
  database: Database,
): SelectQueryBuilder<Tables, 'disabled_people', { member_id: string }> {
  return database.selectFrom('disabled_people').select('member_id');
}

export function nameKey(name: string): string {
  return name.normalize('NFKC').toLowerCase();
}

export function personHandle(name: string): string {
  return slugOf(name) || 'person';
}

export function slugOf(name: string): string {
  return (nameKey(name).match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-');
}

/** A key is 256 random bits, so a slow hash would add nothing. */
function hashOf(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}
