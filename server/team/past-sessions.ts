/** A folder's past sessions as Band shows them: found by id, in pages, and with the room that holds each. */
import { History, type FoundSession, type HistoryPlace } from '../harness/history/history.ts';
import {
  errorMessage,
  Harness,
  harnessTitles,
  limits,
  PAST_PAGE_LENGTH,
  Refusal,
  type Agent,
  type getSessionMessages,
  type listSessions,
  type PastMessage,
  type PastSession,
  type ResultOf,
} from '../protocol/index.ts';
import { clip } from './clip.ts';
import { readPrompt } from './conversation/read-prompt.ts';
import { heldConversations } from './store/session-records.ts';
import type { Team } from './team.ts';

const PAGE_BYTES = limits.frameBytes / 4;
/** Even with every character escaped, one message fits a frame. */
const TEXT_BYTES = limits.frameBytes / 8;

export interface Scope extends HistoryPlace {
  /** All of them when this is left out. */
  harness?: Harness;
}

interface Range {
  tail?: number;
  before?: number;
  offset?: number;
  limit?: number;
}

export interface Holder {
  roomId: string;
  agent: Agent;
}

export class PastSessions {
  private readonly history = new History({
    unwrap: readPrompt,
    clip: (text) => clip(text, limits.toolOutputBytes),
  });

  constructor(private readonly team: Team) {}

  async list(scope: Scope, { offset = 0, limit = Infinity }: Range): Promise<ResultOf<typeof listSessions>> {
    const { sessions, problems } = await this.history.list(scope, harnessesIn(scope));
    const holders = await this.holders();
    const page = sessions.slice(offset, offset + Math.min(limit, PAST_PAGE_LENGTH));
    return { sessions: page.map((session) => present(session, holders)), total: sessions.length, problems };
  }

  async describe(scope: Scope, idOrStart: string): Promise<PastSession> {
    return present(await this.find(scope, idOrStart), await this.holders());
  }

  async messages(
    scope: Scope,
    idOrStart: string,
    range: Range,
  ): Promise<ResultOf<typeof getSessionMessages>> {
    const session = await this.find(scope, idOrStart);
    const conversation = await this.history.read(scope, session).catch((error: unknown) => {
      const title = harnessTitles[session.harness];
      throw new Refusal(
        'tool-unavailable',
        `This ${title} session could not be read: ${errorMessage(error)}`,
      );
    });
    if (!conversation) throw notFound(scope, idOrStart);
    const { messages, unreadable } = conversation;
    const page = pageOf(messages, range);
    for (const message of page.messages) {
      if (message.role === 'user' && message.from === this.team.services.person.name) message.from = null;
    }
    return { ...page, total: messages.length, unreadable };
  }

  async holderOf(session: Pick<PastSession, 'harness' | 'id'>): Promise<Holder | undefined> {
    return (await this.holders()).get(keyOf(session));
  }

  private async find(scope: Scope, idOrStart: string): Promise<FoundSession> {
    const { sessions, problems } = await this.history.list(scope, harnessesIn(scope));
    const exact = sessions.filter(({ id }) => id === idOrStart);
    const start = idOrStart.toLowerCase();
    const [match, ...more] =
      exact.length > 0 ? exact : sessions.filter(({ id }) => id.toLowerCase().startsWith(start));
    if (!match) throw notFound(scope, idOrStart, problems);
    if (more.length === 0) return match;
    throw new Refusal(
      'invalid-input',
      `${more.length + 1} sessions start with ${idOrStart}. Give more of the id, or name the tool.`,
    );
  }

  /** An agent that was removed, or moved to another tool, holds nothing. */
  private async holders(): Promise<Map<string, Holder>> {
    const held = await heldConversations(this.team.services.database);
    return new Map(
      held.flatMap(({ roomId, agentId, harness, id }) => {
        const agent = this.team.agents.find(agentId);
        return agent?.harness === harness ? [[keyOf({ harness: agent.harness, id }), { roomId, agent }]] : [];
      }),
    );
  }
}

/** A page that would be too large loses its far end: the oldest of a tail, and otherwise the newest. */
export function pageOf(
  all: PastMessage[],
  { tail, before = Infinity, offset = 0, limit = Infinity }: Range,
): { messages: PastMessage[]; offset: number } {
  const length = Math.min(tail ?? limit, PAST_PAGE_LENGTH);
  const end = Math.min(before, all.length);
  const wanted =
    tail === undefined
      ? all.slice(offset, offset + length)
      : all.slice(Math.max(0, end - length), end).toReversed();
  const messages: PastMessage[] = [];
  let bytes = 0;
  for (const whole of wanted) {
    const message = { ...whole, text: clip(whole.text, TEXT_BYTES) };
    bytes += Buffer.byteLength(JSON.stringify(message));
    if (bytes > PAGE_BYTES && messages.length > 0) break;
    messages.push(message);
  }
  if (tail === undefined) return { messages, offset: Math.min(offset, all.length) };
  return { messages: messages.toReversed(), offset: end - messages.length };
}

function harnessesIn({ harness }: Scope): readonly Harness[] {
  return harness ? [harness] : Harness.options;
}

function keyOf({ harness, id }: Pick<PastSession, 'harness' | 'id'>): string {
  return `${harness} ${id}`;
}

function present(found: FoundSession, holders: Map<string, Holder>): PastSession {
  const { revision: _, ...session } = found;
  return { ...session, roomId: holders.get(keyOf(session))?.roomId ?? null };
}

function notFound({ folder, harness }: Scope, id: string, problems: { message: string }[] = []): Refusal {
  const kind = harness ? `${harnessTitles[harness]} session` : 'session';
  const lines = [`No ${kind} in ${folder} has the id ${id}. "band sessions" lists them.`];
  return new Refusal('not-found', [...lines, ...problems.map(({ message }) => message)].join('\n'));
}
