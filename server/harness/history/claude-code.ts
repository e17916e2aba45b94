/** Reads Claude Code's sessions: a folder for each project, and in it a file of records for each session. */
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { Content, Flag, Moment, OptionalText } from './fields.ts';
import { Headers, pathsIn, recordsIn, replay, type SessionFile } from './files.ts';
import { folderMatcher, type Search, type StoredSession } from './store.ts';
import type { Transcript } from './transcript.ts';

/** A longer name of a project's folder is cut here, and ends in a hash. */
const NAME_CHARACTERS = 200;
/** Claude Code repeats the title near the end of the file. */
const TAIL_BYTES = 256 * 1024;
const SESSION_FILE = /^[0-9a-f-]{36}\.jsonl$/i;
/** What Claude Code and its editor extension say to the model in the person's name. */
const ASIDE =
  /^\s*(?:<(?:system-reminder|ide_\w+|local-command-\w+|bash-std\w+|task-notification)>|\[Request interrupted by user)/;

const Header = z.object({
  cwd: OptionalText,
  gitBranch: OptionalText,
  customTitle: OptionalText,
  aiTitle: OptionalText,
  summary: OptionalText,
});
type Header = z.infer<typeof Header>;

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image') }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown().optional() }),
  z.object({ type: z.literal('tool_result'), tool_use_id: z.string(), content: Content, is_error: Flag }),
]);
const Blocks = z
  .preprocess(
    (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
    z.array(Block.nullable().catch(null)),
  )
  .catch([]);

const Entry = z.object({
  type: z.string(),
  uuid: z.string(),
  parentUuid: OptionalText,
  timestamp: Moment,
  isSidechain: Flag,
  isMeta: Flag,
  isCompactSummary: Flag,
  message: z.object({ content: Blocks }).optional().catch(undefined),
  /** A prompt that joined a running turn. */
  attachment: z
    .object({ type: z.literal('queued_command'), prompt: Content })
    .optional()
    .catch(undefined),
});

const headers = new Headers(readHeader);

export async function* claudeCodeSessions(search: Search): AsyncGenerator<StoredSession, void> {
  const { folder, home, environment } = search;
  const projects = join(resolve(folder, environment.CLAUDE_CONFIG_DIR || join(home, '.claude')), 'projects');
  const name = projectName(folder);
  const isHere = folderMatcher(folder);
  for (const project of await pathsIn(projects)) {
    if (projectName(basename(project)) !== name) continue;
    const paths = (await pathsIn(project)).filter((path) => SESSION_FILE.test(basename(path)));
    for await (const [file, header] of headers.of(paths, search)) {
      // `a-b` and `a/b` share a folder here. A session that began under another name was moved here.
      const { cwd = folder } = header;
      if (projectName(cwd) === name && !(await isHere(cwd))) continue;
      yield {
        ...file,
        id: basename(file.path, '.jsonl'),
        name: header.customTitle,
        title: header.aiTitle ?? header.summary,
        branch: header.gitBranch === 'HEAD' ? undefined : header.gitBranch,
        read: (transcript) => replay(file.path, transcript, (record) => take(record, transcript)),
      };
    }
  }
}

/** In lower case, because Windows gives a drive's letter either way. */
function projectName(folder: string): string {
  return folder
    .normalize('NFC')
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, NAME_CHARACTERS)
    .toLowerCase();
}

/** The folder in which the session began, and the latest of all else. */
async function readHeader({ path, size }: SessionFile): Promise<Header> {
  const header: Header = {};
  const note = (record: unknown): void => {
    const found = Header.safeParse(record).data;
    header.cwd ??= found?.cwd;
    for (const key of ['gitBranch', 'customTitle', 'aiTitle', 'summary'] as const)
      header[key] = found?.[key] ?? header[key];
  };
  for await (const record of recordsIn(path)) {
    note(record);
    if (header.cwd) break;
  }
  for await (const record of recordsIn(path, { start: Math.max(0, size - TAIL_BYTES) })) note(record);
  return header;
}

function take(record: unknown, transcript: Transcript): void {
  const entry = Entry.safeParse(record).data;
  if (!entry || entry.isSidechain) return;
  const at = entry.timestamp;
  const typed: string[] = [];
  const isShown = !entry.isMeta && !entry.isCompactSummary;
  for (const block of (isShown && entry.message?.content) || []) {
    if (block?.type === 'tool_use') transcript.call(block.id, block.name, block.input, at);
    else if (block?.type === 'tool_result')
      transcript.result(block.tool_use_id, block.content, block.is_error);
    else if (block?.type === 'image') typed.push('[image]');
    else if (block && entry.type === 'assistant') transcript.answer(block.text, at);
    else if (block && !ASIDE.test(block.text)) typed.push(block.text);
  }
  if (typed.length > 0) {
    if (entry.parentUuid) transcript.rewindTo(entry.parentUuid);
    const text = typed.join('\n');
    const command = commandIn(text);
    if (command) transcript.command(command, at);
    else transcript.prompt(text, at);
  }
  if (entry.attachment && !ASIDE.test(entry.attachment.prompt))
    transcript.prompt(entry.attachment.prompt, at);
  transcript.mark(entry.uuid);
}

/** A slash command or a `!` command, as the person typed it. */
function commandIn(text: string): string | undefined {
  if (!/^\s*<(?:command-(?:name|message)|bash-input)>/.test(text)) return undefined;
  const tagged = (tag: string): string => new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(text)?.[1] ?? '';
  const shell = tagged('bash-input');
  return shell ? `!${shell}` : `${tagged('command-name')} ${tagged('command-args')}`.trim();
}
