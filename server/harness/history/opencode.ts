/** Reads OpenCode's sessions from its SQLite database, in which each message is made of parts. */
import { join, resolve } from 'node:path';
import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import * as z from 'zod';
import { parseJson } from '../../storage/json.ts';
import type { SqliteFile } from '../../storage/sqlite.ts';
import { Content, Flag, Moment, OptionalText } from './fields.ts';
import { borrowDatabase } from './foreign-database.ts';
import { folderMatcher, type Search, type StoredSession } from './store.ts';
import type { Transcript } from './transcript.ts';

/** What a session is called until the model has given it a title. */
const UNTITLED = /^New session - \d{4}-/;

const SessionRow = z.object({
  id: z.string(),
  directory: z.string(),
  title: OptionalText,
  time_updated: z.number(),
});
const MessageRow = z.object({
  id: z.string(),
  time_created: Moment,
  role: OptionalText,
  is_summary: z.unknown(),
});
const PartRow = z.object({ data: z.string() });

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), synthetic: Flag }),
  z.object({
    type: z.literal('tool'),
    tool: z.string(),
    callID: z.string(),
    state: z.object({
      status: z.string(),
      input: z.unknown().optional(),
      output: Content,
      error: OptionalText,
      metadata: z.object({ exit: z.number() }).optional().catch(undefined),
    }),
  }),
]);

// A subagent's session has a parent.
const SESSIONS = `select id, directory, title, time_updated from session
  where parent_id is null and time_archived is null`;
const MESSAGES = `select id, time_created,
    iif(json_valid(data), json_extract(data, '$.role'), null) as role,
    iif(json_valid(data), json_type(data, '$.summary') = 'true', 0) as is_summary
  from message where session_id = ? order by time_created, id`;
const PARTS = 'select data from part where message_id = ? order by id';

export async function* openCodeSessions(search: Search): AsyncGenerator<StoredSession, void> {
  const { folder, home, environment } = search;
  const data = join(environment.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  const path = resolve(folder, data, environment.OPENCODE_DB || 'opencode.db');
  const loan = await borrowDatabase(path);
  if (!loan) return;
  try {
    const { database } = loan;
    const isHere = folderMatcher(folder);
    const read = reader(database);
    for (const row of database.prepare(SESSIONS).all([])) {
      const session = SessionRow.safeParse(row).data;
      if (!session || !(await isHere(session.directory))) continue;
      const { id, title = '', time_updated: updatedAt } = session;
      yield {
        id,
        title: UNTITLED.test(title) ? undefined : title,
        updatedAt,
        revision: `${path} ${updatedAt}`,
        read: (transcript) => read(id, transcript),
      };
    }
  } finally {
    loan.giveBack();
  }
}

function reader(database: SqliteFile): (sessionId: string, transcript: Transcript) => Promise<void> {
  const messages = database.prepare(MESSAGES);
  const parts = database.prepare(PARTS);
  return async (sessionId, transcript) => {
    for (const message of z.array(MessageRow).parse(messages.all([sessionId]))) {
      if (!message.role) transcript.unreadable++;
      else if (!message.is_summary) take(message, parts.all([message.id]), transcript);
      // SQLite's calls block, and the server has other work.
      await nextTurnOfLoop();
      if (transcript.isFull) return;
    }
  };
}

function take(message: z.infer<typeof MessageRow>, rows: unknown[], transcript: Transcript): void {
  const at = message.time_created;
  const typed: string[] = [];
  for (const row of rows) {
    const record = parseJson(PartRow.safeParse(row).data?.data ?? '');
    if (record === undefined) transcript.unreadable++;
    const part = Part.safeParse(record).data;
    if (part?.type === 'tool') {
      const { status, input, output, error, metadata } = part.state;
      transcript.call(part.callID, part.tool, input, at);
      if (status === 'completed' || status === 'error')
        transcript.result(part.callID, error ?? output, status === 'error' || Boolean(metadata?.exit));
    } else if (part && !part.synthetic) {
      if (message.role === 'user') typed.push(part.text);
      else transcript.answer(part.text, at);
    }
  }
  transcript.prompt(typed.join('\n'), at);
}
