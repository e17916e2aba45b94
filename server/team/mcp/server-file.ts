/** Reads the MCP servers of one JSON file as they are written, with no variable filled in. */
import { readFile, stat } from 'node:fs/promises';
import { findNodeAtLocation, getNodeValue, parseTree, type Node, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import type { Source } from '../../harness/mcp/sources.ts';
import { oneLine } from '../../protocol/index.ts';
import { decodeText, lineAt } from '../../storage/encoding.ts';

const LARGEST_FILE_BYTES = 32 * 1024 * 1024;

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Values = z
  .record(z.string(), Text.nullable())
  .transform((values) =>
    Object.fromEntries(Object.entries(values).filter((pair): pair is [string, string] => pair[1] !== null)),
  );

const OAuthSettings = z.object({
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  scope: z.string().optional(),
  redirectUri: z.string().optional(),
  callbackPort: z.coerce.number().int().min(0).max(65_535).optional(),
  callbackPath: z.string().optional(),
});
export type OAuthSettings = z.infer<typeof OAuthSettings>;

/** With the spellings of the other tools whose files Oh My Pi imports. */
const Written = z.object({
  type: z.string().trim().toLowerCase().nullish(),
  command: z.union([z.string(), z.array(z.string())]).nullish(),
  args: z.array(Text).nullish(),
  env: Values.nullish(),
  environment: Values.nullish(),
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  url: z.string().nullish(),
  serverUrl: z.string().nullish(),
  headers: Values.nullish(),
  oauth: OAuthSettings.or(z.literal(false)).nullish(),
});

export interface LocalDefinition {
  type: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  envFile?: string;
  cwd?: string;
}

export interface RemoteDefinition {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  oauth: OAuthSettings;
}

export interface ServerEntry<Definition = LocalDefinition | RemoteDefinition> {
  name: string;
  source: Source;
  definition: Definition;
}

export interface ServerFile {
  source: Source;
  entries: ServerEntry[];
  /** The names of the servers that are switched off. */
  disabled: string[];
  /** Sentences for the person. They quote no value, since any may be a secret. */
  problems: string[];
}

const TRANSPORTS = new Map<string, 'stdio' | 'http' | 'sse'>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['streamablehttp', 'http'],
  ['remote', 'http'],
  ['sse', 'sse'],
]);

/** A missing file has no servers. `forced` names servers that count as enabled whatever the file says. */
export async function readServerFile(source: Source, forced: string[] = []): Promise<ServerFile> {
  const result: ServerFile = { source, entries: [], disabled: [], problems: [] };
  const broken = (where: string, what: string): ServerFile => ({
    ...result,
    problems: [`${source.label}${where}: ${what} Its MCP servers are left out.`],
  });
  let text: string;
  let root: Node | undefined;
  const errors: ParseError[] = [];
  try {
    const decoded = decodeText((await readIfPresent(source.file)) ?? Buffer.alloc(0));
    if (decoded.invalidLine) return broken(`, line ${decoded.invalidLine}`, 'Save the file as UTF-8.');
    text = decoded.text;
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    return broken('', `It cannot be read (${describeFileError(error)}).`);
  }
  const at = ({ offset }: { offset: number }): string => `, line ${lineAt(text, offset)}`;
  if (errors[0])
    return broken(at(errors[0]), 'This is not valid JSON. Check the commas, quotes and brackets.');
  if (!root) return result;

  const servers = source.places.map((place) => findNodeAtLocation(root, place)).find(Boolean);
  const misshapen = [root, servers].find((node) => node && node.type !== 'object' && node.type !== 'null');
  if (misshapen) {
    return broken(at(misshapen), `Write the servers as { "${source.places[0]?.[0]}": { "name": { … } } }.`);
  }
  // As in JSON.parse, the last of two with one name counts.
  const byName = new Map(
    servers?.children?.map(({ children = [] }) => [String(children[0]?.value), children[1]]),
  );
  for (const [name, node] of byName) {
    if (!node) continue;
    const enabled: unknown = findNodeAtLocation(node, ['enabled'])?.value;
    const isOff =
      /^(?:false|0)$/i.test(String(enabled)) || findNodeAtLocation(node, ['disabled'])?.value === true;
    const definition = define(getNodeValue(node));
    if (isOff && !forced.includes(name)) result.disabled.push(name);
    else if (typeof definition !== 'string') result.entries.push({ name, source, definition });
    else result.problems.push(`${source.label}${at(node)}: ${leftOut(name, definition)}`);
  }
  return result;
}

export function leftOut(name: string, why: string): string {
  return `The MCP server "${oneLine(name, 80)}" is left out. ${why}`;
}

/** A pipe or a device in the file's place would never end. */
export async function readIfPresent(file: string): Promise<Buffer | undefined> {
  const found = await stat(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  });
  if (!found) return undefined;
  if (!found.isFile()) throw new Error('it is not a file');
  if (found.size > LARGEST_FILE_BYTES) throw new Error('it is over 32 MB');
  return readFile(file);
}

/** Node's own message would hold the whole path. */
export function describeFileError(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return code ?? message;
}

/** Text says what is wrong. */
function define(value: unknown): LocalDefinition | RemoteDefinition | string {
  const parsed = Written.safeParse(value);
  if (!parsed.success) {
    const key = parsed.error.issues[0]?.path.join('.');
    return key
      ? `Its "${oneLine(key, 80)}" has the wrong type.`
      : 'Give it a { } with a "command" or a "url".';
  }
  const written = parsed.data;
  const url = (written.url ?? written.serverUrl)?.trim();
  const [command, ...words] = [written.command ?? []].flat();
  const type = TRANSPORTS.get(written.type || (url && !command ? 'http' : 'stdio'));
  if (!type) return 'Its "type" must be "stdio", "http" or "sse".';
  if (type !== 'stdio') {
    return url
      ? { type, url, headers: written.headers ?? {}, oauth: written.oauth || {} }
      : 'Give it a "url".';
  }
  if (!command?.trim()) return 'Give it a "command", or a "url".';
  return {
    type,
    command: command.trim(),
    args: [...words, ...(written.args ?? [])],
    env: written.env ?? written.environment ?? {},
    envFile: written.envFile || undefined,
    cwd: written.cwd || undefined,
  };
}
