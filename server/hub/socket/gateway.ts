/** Admits sockets, keeps one for each agent, and closes those whose key is revoked. */
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { limits } from '../../protocol/limits.ts';
import type { Admit } from '../access.ts';
import { errorAnswer, forbidden, notFound, Refusal, type Log } from '../refusal.ts';
import { getOwnAgent } from '../store/agents.ts';
import type { Store } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import { SOCKET_PATH } from '../wire/fields.ts';
import { Connection, LimitedSocket } from './connection.ts';
import { fanOut } from './fan-out.ts';
import { Topics } from './topics.ts';

const NORMAL_CLOSURE = 1000;
const POLICY_VIOLATION = 1008;

export class Gateway {
  private readonly server = new WebSocketServer({
    noServer: true,
    maxPayload: limits.frameBytes,
    WebSocket: LimitedSocket,
  });
  private readonly connections = new Set<Connection>();
  private readonly topics: Topics;

  constructor(
    private readonly store: Store,
    private readonly admit: Admit,
    private readonly log: Log,
  ) {
    this.topics = new Topics(store, log);
    store.bus.subscribe((change) => {
      if (change.type === 'key-revoked') this.revoke(change.memberId);
      else fanOut(this.topics, change);
    });
  }

  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    // Node stops listening for errors once it hands an upgrade over.
    stream.on('error', () => stream.destroy());
    try {
      const [, path, search] = /^([^?]*)(.*)$/s.exec(request.url ?? '') ?? [];
      const query = new URLSearchParams(search);
      const keyHolder = await this.admit(request, query.get('api_key') ?? query.get('token') ?? undefined);
      if (path !== SOCKET_PATH) throw notFound(`The socket is at ${SOCKET_PATH}.`);
      const member = await this.actingAs(keyHolder, query.get('agent_id'));
      this.checkOptions(member, query);
      this.server.handleUpgrade(request, stream, head, (socket) => {
        this.accept(new Connection(socket, member, keyHolder.id, this.log));
      });
    } catch (error) {
      refuse(stream, errorAnswer(error, this.log));
    }
  }

  close(): void {
    this.server.close();
    for (const socket of this.server.clients) socket.terminate();
  }

  private async actingAs(keyHolder: MemberRow, agentId: string | null): Promise<MemberRow> {
    if (!agentId || agentId === keyHolder.id) return keyHolder;
    if (keyHolder.kind === 'agent') throw forbidden('agent_id names another agent than the key does.');
    return getOwnAgent(this.store.database, keyHolder, agentId);
  }

  private checkOptions(member: MemberRow, query: URLSearchParams): void {
    if (!(query.get('vsn') ?? '2.0.0').startsWith('2.')) {
      throw new Refusal(
        400,
        'unsupported_version',
        'This hub speaks Phoenix Channels V2. Connect with vsn=2.0.0.',
      );
    }
    const onConflict = query.get('on_conflict') ?? 'supersede';
    if (onConflict !== 'supersede' && onConflict !== 'reject') {
      throw new Refusal(400, 'invalid_on_conflict', 'on_conflict is "supersede" or "reject".');
    }
    if (onConflict === 'reject' && this.rivalOf(member)) {
      throw new Refusal(
        409,
        'connection_conflict',
        `${member.name} is already connected. Stop it there first.`,
      );
    }
  }

  private accept(connection: Connection): void {
    const { member } = connection;
    const rival = this.rivalOf(member);
    if (rival) {
      const message = `${member.name} has connected from somewhere else.`;
      const notice = { reason: 'session.already_connected', message, retryable: false };
      this.topics.push(`agent_control:${member.id}`, 'supersede', () => notice);
      rival.close(NORMAL_CLOSURE, 'superseded');
    }
    this.connections.add(connection);
    connection.listen(
      (frame) => this.topics.receive(connection, frame),
      () => {
        this.connections.delete(connection);
        this.topics.forget(connection);
      },
    );
  }

  private rivalOf(member: MemberRow): Connection | undefined {
    if (member.kind !== 'agent') return undefined;
    return [...this.connections].find((each) => each.member.id === member.id && each.isOpen);
  }

  private revoke(memberId: string): void {
    for (const connection of this.connections) {
      if (connection.member.id === memberId || connection.keyHolderId === memberId) {
        connection.close(POLICY_VIOLATION, 'key_revoked');
      }
    }
  }
}

function refuse(stream: Duplex, { status, body }: ReturnType<typeof errorAnswer>): void {
  const json = JSON.stringify(body);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(json)}`,
  ];
  stream.end(`${head.join('\r\n')}\r\n\r\n${json}`, () => stream.destroy());
}
