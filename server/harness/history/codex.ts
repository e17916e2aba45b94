/** Finds Codex's sessions. Each has a rollout file, filed by date, which may carry on from part of another. */
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { count } from '../../protocol/wording.ts';
import { RolloutReader } from './codex-rollout.ts';
import { OptionalText } from './fields.ts';
import { Headers, pathsIn, recordsIn, replay, type SessionFile } from './files.ts';
import { folderMatcher, type Search, type StoredSession } from './store.ts';
import type { Transcript } from './transcript.ts';

const Header = z.object({
  id: z.string(),
  cwd: z.string(),
  source: z.unknown().optional(),
  git: z.object({ branch: OptionalText }).optional().catch(undefined),
  /** A fork, or a thread that was reverted, holds only what came after this point of another rollout. */
  history_base: z
    .object({ thread_id: z.string(), end_byte_offset: z.int().positive() })
    .optional()
    .catch(undefined),
});
type Header = z.infer<typeof Header>;
const FirstRecord = z.object({ type: z.literal('session_meta'), payload: Header });
const Naming = z.object({ id: z.string(), thread_name: OptionalText });

const headers = new Headers(({ path }) => readHeader(path));
const names = new Headers(readNames);

export async function* codexSessions(search: Search): AsyncGenerator<StoredSession, void> {
  const { folder, home, environment } = search;
  const root = resolve(folder, environment.CODEX_HOME || join(home, '.codex'));
  const paths = await pathsIn(join(root, 'sessions'), { recursive: true });
  const compressed = paths.filter((path) => path.endsWith('.jsonl.zst')).length;
  if (compressed > 0) search.warn(`Compressed sessions are left out (${count(compressed)} in all folders).`);
  const rollouts = paths.filter((path) => /^rollout-.*\.jsonl$/.test(basename(path)));
  const possibleBases = [...rollouts, ...(await pathsIn(join(root, 'archived_sessions')))];

  const isHere = folderMatcher(folder);
  const newest = new Map<string, [SessionFile, Header]>();
  // Ids grow with time, so a thread's present rollout is the one whose name ends in the highest.
  const oldestFirst = rollouts.toSorted((a, b) => (rolloutId(a) < rolloutId(b) ? -1 : 1));
  for await (const [file, header] of headers.of(oldestFirst, search)) {
    const isSubagent = 'subagent' in Object(header.source);
    if (!isSubagent && (await isHere(header.cwd))) newest.set(header.id, [file, header]);
  }
  let named = new Map<string, string | undefined>();
  for await (const [, index] of names.of([join(root, 'session_index.jsonl')], search)) named = index;

  for (const [id, [file, header]] of newest) {
    yield {
      ...file,
      id,
      name: named.get(id),
      branch: header.git?.branch,
      read: (transcript) => read(file.path, possibleBases, transcript),
    };
  }
}

function rolloutId(path: string): string {
  return basename(path, '.jsonl').slice(-36);
}

async function read(path: string, possibleBases: string[], transcript: Transcript): Promise<void> {
  const parts: { path: string; end?: number }[] = [{ path }];
  for (let base = (await readHeader(path))?.history_base; base;) {
    const { thread_id: id, end_byte_offset: end } = base;
    const earlier = possibleBases.find((one) => rolloutId(one) === id);
    if (!earlier || parts.some((part) => part.path === earlier)) {
      transcript.unreadable++;
      break;
    }
    parts.unshift({ path: earlier, end });
    base = (await readHeader(earlier))?.history_base;
  }
  const reader = new RolloutReader(transcript);
  for (const part of parts) {
    if (!transcript.isFull) await replay(part.path, transcript, (record) => reader.take(record), part);
  }
}

async function readHeader(path: string): Promise<Header | undefined> {
  for await (const record of recordsIn(path)) return FirstRecord.safeParse(record).data?.payload;
  return undefined;
}

async function readNames({ path }: SessionFile): Promise<Map<string, string | undefined>> {
  const named = new Map<string, string | undefined>();
  for await (const record of recordsIn(path)) {
    const naming = Naming.safeParse(record).data;
    if (naming) named.set(naming.id, naming.thread_name);
  }
  return named;
}
