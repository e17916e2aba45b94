/** Admits sockets, keeps one for each agent, and closes those that may no longer listen. */
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { limits } from '../../protocol/limits.ts';
import { unknownKey, type Access } from '../access.ts';
import { errorAnswer, forbidden, NotNow, type Log, type Refusal } from '../refusal.ts';
import { getOwnAgent } from '../store/agents.ts';
import type { Change } from '../store/changes.ts';
import type { Store } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import { alreadyConnected, Attendance } from './attendance.ts';
import { Connection, LimitedSocket } from './connection.ts';
import { fanOut } from './fan-out.ts';
import { readHandshake, refuseUpgrade, splitTarget } from './handshake.ts';
import { Topics } from './topics.ts';

export interface SocketLimits {
  /** For a person and their agents together. */
  socketsPerPerson: number;
  /** Counts one frame of that socket, and says whether it is within the limit. */
  mayRead(socketId: string): boolean;
}

/** A socket, from the moment that its caller is known. */
interface Seat {
  id: string;
  member: MemberRow;
  /** Whose key opened it: the member's own, or that of an agent's owner. */
  keyHolderId: string;
  /** The bus has announced it as its agent's socket, so any that it announces later is newer. */
  announced: boolean;
  connection?: Connection;
  /** Why it lost its place, which can happen before it opens. */
  ending?: Refusal;
}

const closeCodes = { normal: 1000, policyViolation: 1008, serviceRestart: 1012 };
const LONGEST_TIMER = 2 ** 31 - 1;

export class Gateway {
  readonly attendance: Attendance;
  private readonly server = new WebSocketServer({
    noServer: true,
    maxPayload: limits.frameBytes,
    WebSocket: LimitedSocket,
  });
  private readonly seats = new Map<string, Seat>();
  private readonly topics: Topics;

  constructor(
    private readonly store: Store,
    private readonly access: Access,
    private readonly log: Log,
    private readonly socketLimits?: SocketLimits,
  ) {
    this.topics = new Topics(store, log);
    this.attendance = new Attendance(store, (id) => isHeld(this.seats.get(id)), log);
    store.bus.subscribe({ onChange: (change) => this.hear(change), onGap: () => this.dismissAll() });
  }

  /** Answers with the HTTP status. */
  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<number> {
    try {
      const { query } = splitTarget(request);
      const key = query.get('api_key') ?? query.get('token') ?? undefined;
      const { caller, expiresAt } = await this.access.admit(request, key);
      const { agentId, yields } = readHandshake(request);
      const member = await this.actingAs(caller, agentId);
      // An earlier key's revocation must pass before the seat is there to be hit by it.
      const replica_id = await this.store.bus.catchUp();
      const seat = this.reserve(member, caller.id);
      try {
        // And a revocation of this key may have been among what passed.
        await this.access.confirm(request, key);
        if (member.kind === 'agent')
          await this.attendance.arrive(member, { socket_id: seat.id, replica_id }, yields);
        if (seat.ending) throw seat.ending;
        this.server.handleUpgrade(request, stream, head, (socket) => this.open(seat, socket, expiresAt));
      } finally {
        if (!seat.connection) this.release(seat);
      }
      return seat.connection ? 101 : 400;
    } catch (error) {
      const answer = errorAnswer(error, this.log);
      refuseUpgrade(stream, answer);
      return answer.status;
    }
  }

  /** Asks every client to connect again, whereupon it reads what it missed. */
  dismissAll(): void {
    for (const seat of this.seats.values()) this.dismiss(seat);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.server.clients) socket.terminate();
    await closed;
    await this.attendance.settled();
  }

  private async actingAs(keyHolder: MemberRow, agentId: string | null): Promise<MemberRow> {
    if (!agentId || agentId === keyHolder.id) return keyHolder;
    if (keyHolder.kind === 'agent') throw forbidden('agent_id names another agent than the key does.');
    return getOwnAgent(this.store.database, keyHolder, agentId);
  }

  private reserve(member: MemberRow, keyHolderId: string): Seat {
    const most = this.socketLimits?.socketsPerPerson ?? Infinity;
    const household = [...this.seats.values()].filter((each) => each.member.owner_id === member.owner_id);
    if (household.length >= most) {
      const message = `A person and their agents may have ${most} sockets open. Close some, or raise the hub's --max-sockets.`;
      throw new NotNow(429, 'too_many_requests', message, 10);
    }
    const seat = { id: randomUUID(), member, keyHolderId, announced: false };
    this.seats.set(seat.id, seat);
    return seat;
  }

  private open(seat: Seat, socket: WebSocket, expiresAt: number | undefined): void {
    const connection = new Connection(socket, seat.member, this.log);
    seat.connection = connection;
    const expire = (): void => connection.close(closeCodes.policyViolation, 'token_expired');
    const expiry = expiresAt && setTimeout(expire, Math.min(expiresAt - Date.now(), LONGEST_TIMER)).unref();
    connection.listen(
      (frame) => this.topics.receive(connection, frame),
      () => {
        clearTimeout(expiry);
        this.topics.forget(connection);
        this.release(seat);
      },
      () => this.socketLimits?.mayRead(seat.id) ?? true,
    );
  }

  private release(seat: Seat): void {
    this.seats.delete(seat.id);
    if (seat.announced) this.attendance.leave(seat.member.id, seat.id);
  }

  private hear(change: Change): void {
    if (change.type === 'key-revoked') return this.revoke(change.memberId);
    if (change.type === 'presence-changed') this.keepOneSocket(change);
    fanOut(this.topics, change);
  }

  private keepOneSocket({
    agentId,
    socketId,
    connected,
  }: Extract<Change, { type: 'presence-changed' }>): void {
    for (const seat of this.seats.values()) {
      if (seat.member.id !== agentId) continue;
      if (seat.id !== socketId) {
        if (connected && seat.announced) this.supersede(seat);
      } else if (connected) seat.announced = true;
      // Another replica took this one for dead.
      else this.dismiss(seat);
    }
  }

  private supersede(seat: Seat): void {
    const message = `${seat.member.name} has connected from somewhere else.`;
    const notice = { reason: 'session.already_connected', message, retryable: false };
    this.topics.push(
      `agent_control:${seat.member.id}`,
      'supersede',
      () => notice,
      (each) => each === seat.connection,
    );
    seat.announced = false;
    end(seat, alreadyConnected(seat.member), closeCodes.normal, 'superseded');
  }

  private revoke(memberId: string): void {
    for (const seat of this.seats.values()) {
      if (seat.member.id === memberId || seat.keyHolderId === memberId) {
        end(seat, unknownKey(), closeCodes.policyViolation, 'key_revoked');
      }
    }
  }

  private dismiss(seat: Seat): void {
    const refusal = new NotNow(
      503,
      'tracking_failed',
      'The hub cannot keep a socket just now. Connect again.',
    );
    end(seat, refusal, closeCodes.serviceRestart, 'reconnect');
  }
}

function end(seat: Seat, refusal: Refusal, code: number, reason: string): void {
  seat.ending ??= refusal;
  seat.connection?.close(code, reason);
}

function isHeld(seat: Seat | undefined): boolean {
  return seat !== undefined && !seat.ending && (seat.connection?.isOpen ?? true);
}
