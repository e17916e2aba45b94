/**
 * Carries changes between replicas through LISTEN and NOTIFY. A replica hears its own changes the same way, so all hear
 * one order, that of the commits. The listening session also holds the lock by which others know that the replica lives.
 */
import { randomInt } from 'node:crypto';
import { sql } from 'kysely';
import pg from 'pg';
import { deliver, type ChangeBus, type Subscriber } from '../../store/bus.ts';
import type { Change } from '../../store/changes.ts';
import type { Database } from '../../store/tables.ts';
import { faultLog, type Logger } from '../logger.ts';
import { REPLICA_LOCKS } from './locks.ts';
import { CHANNEL, noticeReader, toNotices } from './notices.ts';
import { connectionSettings, databaseAway, reasonOf } from './pool.ts';

const PING_MILLISECONDS = 5000;
const RETRY_MILLISECONDS = 500;
const ANSWER_MILLISECONDS = 15_000;
/** Longer than a ping and its answer, so a replica that is cut off closes its sockets before others give it up. */
const GIVEN_UP_MILLISECONDS = 30_000;

interface Session {
  client: pg.Client;
  replicaId: number;
  lastTrip: Promise<void>;
  /** Not yet sent, so it serves everyone who asks until then. */
  nextTrip?: Promise<void>;
}

export class PostgresBus implements ChangeBus {
  private readonly subscribers: Subscriber[] = [];
  private session: Session | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly url: string,
    private readonly logger: Logger,
  ) {}

  /** Without it the bus only sends. After a first success it reconnects by itself. */
  async listen(): Promise<void> {
    const client = new pg.Client({ ...connectionSettings(this.url), query_timeout: ANSWER_MILLISECONDS });
    const read = noticeReader();
    client.on('error', (error) => this.lose(client, error));
    client.on('notification', ({ payload = '' }) => {
      try {
        deliver(read(payload), this.subscribers, faultLog(this.logger));
      } catch (error) {
        this.lose(client, error);
      }
    });
    const replicaId = randomInt(1, 2 ** 31);
    try {
      await client.connect();
      await client.query(`set idle_session_timeout = ${GIVEN_UP_MILLISECONDS}`);
      await client.query(`select pg_advisory_lock(${REPLICA_LOCKS}, ${replicaId})`);
      await client.query(`listen ${CHANNEL}`);
    } catch (error) {
      void client.end();
      throw error;
    }
    if (this.isClosed) return client.end();
    this.session = { client, replicaId, lastTrip: Promise.resolve() };
    this.timer = setInterval(() => void this.publish(), PING_MILLISECONDS);
  }

  async stage(transaction: Database, changes: Change[]): Promise<void> {
    await sql`select pg_notify(${CHANNEL}, part) from unnest(${toNotices(changes)}::text[]) part`.execute(
      transaction,
    );
  }

  async publish(): Promise<void> {
    // In a gap there is no socket to tell.
    await this.catchUp().catch(() => undefined);
  }

  subscribe(subscriber: Subscriber): void {
    this.subscribers.push(subscriber);
  }

  /** PostgreSQL sends a session the notices that it owes before it ends the answer to a query. */
  async catchUp(): Promise<number> {
    const { session } = this;
    if (!session) throw databaseAway();
    session.lastTrip = session.nextTrip ??= session.lastTrip.then(async () => {
      session.nextTrip = undefined;
      await session.client.query('select 1').catch((error: unknown) => this.lose(session.client, error));
    });
    await session.lastTrip;
    if (this.session !== session) throw databaseAway();
    return session.replicaId;
  }

  async liveReplicas(database: Database): Promise<Set<number>> {
    const { rows } = await sql<{ id: number }>`
      select objid::bigint as id from pg_locks
      where locktype = 'advisory' and granted and classid = ${REPLICA_LOCKS} and objsubid = 2
        and database = (select oid from pg_database where datname = current_database())`.execute(database);
    return new Set(rows.map(({ id }) => id));
  }

  async close(): Promise<void> {
    const { session } = this;
    this.isClosed = true;
    this.session = undefined;
    clearTimeout(this.timer);
    await session?.client.end();
  }

  private lose(client: pg.Client, error: unknown): void {
    if (this.session?.client !== client) return;
    this.session = undefined;
    clearInterval(this.timer);
    this.logger('warn', 'listening_lost', { reason: reasonOf(error) });
    for (const subscriber of this.subscribers) subscriber.onGap();
    void client.end();
    this.listenAgain();
  }

  private listenAgain(): void {
    if (this.isClosed) return;
    this.timer = setTimeout(() => {
      this.listen().then(
        () => this.logger('info', 'listening_restored'),
        () => this.listenAgain(),
      );
    }, RETRY_MILLISECONDS);
  }
}
