/** `band sessions`: the conversations that the coding tools keep of the current folder. */
import {
  type ApprovalPolicy,
  type BandClient,
  count,
  getLatestSession,
  getSessionInfo,
  getSessionMessages,
  type Harness,
  harnessTitles,
  listSessions,
  type PastSession,
  Refusal,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { run } from '../run/run.ts';
import { showHeading, showPastMessage, showSessions } from '../show/past-session.ts';
import { dim } from '../show/style.ts';

interface SessionOptions extends OutputOptions {
  harness?: Harness;
}

interface ShowOptions extends SessionOptions {
  tail?: number;
  offset?: number;
  limit?: number;
  full?: boolean;
}

interface ResumeOptions extends SessionOptions {
  agent?: string;
  approve?: ApprovalPolicy;
  detach?: boolean;
}

export async function list(options: SessionOptions & { limit?: number }): Promise<void> {
  const { harness, limit = Infinity } = options;
  const found = new Map<string, PastSession>();
  const problems = new Set<string>();
  await withServer(async (client) => {
    for (let offset = 0, total = 1; offset < Math.min(total, limit);) {
      const page = await client.request(listSessions, { folder: process.cwd(), harness, offset });
      // A session that changes between two pages moves, and another may then come twice.
      for (const session of page.sessions) found.set(`${session.harness} ${session.id}`, session);
      for (const { message } of page.problems) problems.add(message);
      offset += page.sessions.length;
      total = page.total;
    }
  });
  const sessions = [...found.values()].slice(0, limit);
  const text = sessions.length > 0 ? showSessions(sessions) : describeNone(harness);
  print(options, sessions.map(sessionLine), text);
  for (const problem of problems) warn(problem);
}

export async function show(id: string, options: ShowOptions): Promise<void> {
  await withServer(async (client) => {
    const session = await find(client, id, options.harness);
    const which = { folder: process.cwd(), harness: session.harness, sessionId: session.id };
    const { total, unreadable } = await client.request(getSessionMessages, { ...which, tail: 1 });
    const { tail = Infinity, limit = Infinity, full = false } = options;
    const start = Math.min(options.offset ?? Math.max(0, total - tail), total);
    const end = Math.min(start + limit, total);
    print(options, { ...sessionLine(session), total, unreadable }, showHeading(session));

    for (let offset = start; offset < end;) {
      const { messages } = await client.request(getSessionMessages, {
        ...which,
        offset,
        limit: end - offset,
      });
      if (messages.length === 0) break;
      print(
        options,
        messages.map((message, index) => ({ type: 'session-message', index: offset + index, ...message })),
        options.json
          ? []
          : messages.flatMap((one) => showPastMessage(one, harnessTitles[session.harness], full)),
      );
      offset += messages.length;
    }
    if (end - start < total) {
      const range = end > start ? `Messages ${count(start + 1)} to ${count(end)}` : 'No message';
      print(options, [], ['', dim(`${range} of ${count(total)}.`)]);
    }
    if (unreadable > 0) warn(`Part of this session is damaged. Records left out: ${count(unreadable)}.`);
  });
}

export async function resume(id: string, task: string | undefined, options: ResumeOptions): Promise<void> {
  const session = await withServer((client) => find(client, id, options.harness));
  const { json, approve, detach, agent } = options;
  const where =
    task === undefined && session.roomId ? { room: session.roomId } : { resume: { session, agent } };
  await run(task, { json, approve, detach, ...where });
}

async function find(client: BandClient, id: string, harness: Harness | undefined): Promise<PastSession> {
  const scope = { folder: process.cwd(), harness };
  if (id.toLowerCase() !== 'latest') return client.request(getSessionInfo, { ...scope, sessionId: id });
  const { session, problems } = await client.request(getLatestSession, scope);
  for (const { message } of problems) warn(message);
  if (!session) throw new Refusal('not-found', describeNone(harness));
  return session;
}

function sessionLine(session: PastSession): { type: string } & PastSession {
  return { type: 'session', ...session };
}

function describeNone(harness: Harness | undefined): string {
  return `This folder has no past ${harness ? `${harnessTitles[harness]} ` : ''}sessions.`;
}
