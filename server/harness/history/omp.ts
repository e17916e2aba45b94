/** Reads Oh My Pi's sessions: a folder for each project, and in it a file for each session's tree of entries. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { Content, Flag, Moment, OptionalText } from './fields.ts';
import { Headers, pathsIn, recordsIn, replay, type SessionFile } from './files.ts';
import { folderMatcher, type Search, type StoredSession } from './store.ts';
import type { Transcript } from './transcript.ts';

/** It comes first, and is rewritten in place. */
const Title = z.object({ type: z.literal('title'), title: OptionalText, source: OptionalText });
const Header = z.object({
  type: z.literal('session'),
  id: z.string(),
  cwd: z.string(),
  title: OptionalText,
  titleSource: OptionalText,
});
type Header = z.infer<typeof Header>;

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('toolCall'),
    id: z.string(),
    name: z.string(),
    arguments: z.unknown().optional(),
  }),
]);
const Message = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), content: Content, synthetic: Flag }),
  z.object({ role: z.literal('assistant'), content: z.array(Block.nullable().catch(null)) }),
  z.object({ role: z.literal('toolResult'), toolCallId: z.string(), content: Content, isError: Flag }),
]);
const Entry = z.object({
  id: z.string(),
  parentId: OptionalText,
  timestamp: Moment,
  message: Message.optional().catch(undefined),
});

const headers = new Headers(readHeader);

export async function* ompSessions(search: Search): AsyncGenerator<StoredSession, void> {
  const isHere = folderMatcher(search.folder);
  // How a project's folder is named has changed between versions, so each file is asked where it belongs.
  for (const project of await pathsIn(sessionsFolder(search))) {
    const paths = (await pathsIn(project)).filter((path) => path.endsWith('.jsonl'));
    for await (const [file, { id, cwd, title, titleSource }] of headers.of(paths, search)) {
      if (!(await isHere(cwd))) continue;
      yield {
        ...file,
        id,
        name: titleSource === 'user' ? title : undefined,
        title,
        read: (transcript) => replay(file.path, transcript, (record) => take(record, transcript)),
      };
    }
  }
}

function sessionsFolder({ folder, home, environment }: Search): string {
  const { PI_CODING_AGENT_DIR, PI_CONFIG_DIR, XDG_DATA_HOME } = environment;
  const profile = (environment.OMP_PROFILE ?? environment.PI_PROFILE)?.trim();
  const below = profile && profile !== 'default' ? join('profiles', profile) : '';
  if (!below && PI_CODING_AGENT_DIR) return resolve(folder, PI_CODING_AGENT_DIR, 'sessions');
  const migrated = XDG_DATA_HOME && process.platform !== 'win32' && join(XDG_DATA_HOME, 'omp', below);
  if (migrated && existsSync(migrated)) return join(migrated, 'sessions');
  return join(home, PI_CONFIG_DIR || '.omp', below, 'agent', 'sessions');
}

async function readHeader({ path }: SessionFile): Promise<Header | undefined> {
  let titled: z.infer<typeof Title> | undefined;
  let position = 0;
  for await (const record of recordsIn(path)) {
    const header = Header.safeParse(record).data;
    if (header && titled?.title) return { ...header, title: titled.title, titleSource: titled.source };
    if (header || position++ > 0) return header;
    titled = Title.safeParse(record).data;
  }
  return undefined;
}

function take(record: unknown, transcript: Transcript): void {
  const entry = Entry.safeParse(record).data;
  if (!entry) return;
  const { message, timestamp: at } = entry;
  if (entry.parentId) transcript.rewindTo(entry.parentId);
  if (message?.role === 'user' && !message.synthetic) transcript.prompt(message.content, at);
  if (message?.role === 'toolResult') transcript.result(message.toolCallId, message.content, message.isError);
  for (const block of message?.role === 'assistant' ? message.content : []) {
    if (block?.type === 'text') transcript.answer(block.text, at);
    else if (block) transcript.call(block.id, block.name, block.arguments, at);
  }
  transcript.mark(entry.id);
}
