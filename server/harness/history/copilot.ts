/** Reads Copilot CLI's sessions: a folder for each, with its description in YAML and its events. */
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { Content, Flag, Moment, OptionalText } from './fields.ts';
import { Headers, pathsIn, recordsIn, replay, type SessionFile } from './files.ts';
import { folderMatcher, type Search, type StoredSession } from './store.ts';
import type { Transcript } from './transcript.ts';

const Place = z.object({ cwd: z.string(), branch: OptionalText });
const Description = Place.extend({ name: OptionalText, summary: OptionalText, user_named: Flag });
type Description = z.infer<typeof Description>;
const Start = z.object({ data: z.object({ context: Place }) });

/** A subagent's events are in its parent's file, marked with the call that started it. */
const own = z.object({ parentToolCallId: z.null().optional() });
const Call = z.object({ toolCallId: z.string(), name: z.string(), arguments: z.unknown().optional() });
const event = z.object({ timestamp: Moment, agentId: z.null().optional() });
const Event = z.discriminatedUnion('type', [
  event.extend({
    type: z.literal('user.message'),
    data: own.extend({ content: Content, source: OptionalText }),
  }),
  event.extend({
    type: z.literal('assistant.message'),
    data: own.extend({ content: Content, toolRequests: z.array(Call).catch([]) }),
  }),
  event.extend({
    type: z.literal('tool.execution_complete'),
    data: z.object({
      toolCallId: z.string(),
      success: Flag,
      result: z.object({ content: Content }).optional().catch(undefined),
      error: z.object({ message: Content }).optional().catch(undefined),
      shellExecution: z.object({ exitCode: z.number() }).optional().catch(undefined),
    }),
  }),
]);

const headers = new Headers(readDescription);

export async function* copilotSessions(search: Search): AsyncGenerator<StoredSession, void> {
  const { folder, home, environment } = search;
  const root = resolve(folder, environment.COPILOT_HOME || join(home, '.copilot'));
  const paths = (await pathsIn(join(root, 'session-state'))).map((path) => join(path, 'events.jsonl'));
  const isHere = folderMatcher(folder);
  for await (const [file, { cwd, branch, name, summary, user_named }] of headers.of(paths, search)) {
    if (!(await isHere(cwd))) continue;
    yield {
      ...file,
      id: basename(dirname(file.path)),
      name: user_named ? name : undefined,
      title: name ?? summary,
      branch,
      read: (transcript) => replay(file.path, transcript, (record) => take(record, transcript)),
    };
  }
}

/** The first event stands in for a description that is missing or damaged. */
async function readDescription({ path }: SessionFile): Promise<Description | undefined> {
  const described = await readFile(join(dirname(path), 'workspace.yaml'), 'utf8')
    .then((text) => Description.parse(parseDocument(text).toJS()))
    .catch(() => undefined);
  if (described) return described;
  for await (const record of recordsIn(path)) {
    const place = Start.safeParse(record).data?.data.context;
    return place && { ...place, user_named: false };
  }
  return undefined;
}

function take(record: unknown, transcript: Transcript): void {
  const entry = Event.safeParse(record).data;
  if (entry?.type === 'user.message') {
    // Copilot also speaks in this role, to hand the model a skill or a reminder.
    const { content, source = 'user' } = entry.data;
    if (source === 'user' || transcript.isFromBand(content)) transcript.prompt(content, entry.timestamp);
  } else if (entry?.type === 'assistant.message') {
    transcript.answer(entry.data.content, entry.timestamp);
    for (const call of entry.data.toolRequests)
      transcript.call(call.toolCallId, call.name, call.arguments, entry.timestamp);
  } else if (entry) {
    const { toolCallId, success, result, error, shellExecution } = entry.data;
    const failed = !success || Boolean(shellExecution?.exitCode);
    transcript.result(toolCallId, error?.message ?? result?.content ?? '', failed);
  }
}
