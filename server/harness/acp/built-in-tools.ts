/**
 * Each tool's built-in calls by name, and what their fields mean. The protocol's `kind` is only a guess from a name,
 * and a field that one call obeys another ignores, so Band reads nothing that is not listed here.
 */
import * as z from 'zod';
import type { ToolKind } from '../coding-agent.ts';
import type { AcpHarness } from './profile.ts';

export type Intent =
  | {
      does: 'run';
      command: string;
      directory?: string | null;
      variables?: Record<string, string> | null;
      reason?: string | null;
    }
  | { does: 'read'; paths: string[] }
  | { does: 'fetch' | 'search'; target: string }
  | { does: 'write'; path: string; content: string }
  | { does: 'replace'; path: string; oldText: string; newText: string; everywhere?: boolean | null }
  | { does: 'patch'; patch: string };

export interface BuiltInTool {
  kind: ToolKind;
  /** The field that says most about a call. */
  subject?: string;
  /** Fails for input with a field that is unknown or of another type. */
  intent?: z.ZodType<Intent>;
}

const text = z.string();
const maybeText = text.nullish();
const maybeFlag = z.boolean().nullish();

/** `others` are the fields that change nothing of what a person approves. */
function tool<Shape extends z.ZodRawShape>(
  kind: ToolKind,
  shape: Shape,
  others: string[],
  intentOf: (input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Intent,
): BuiltInTool {
  const withoutOthers = (input: unknown): unknown =>
    Object.fromEntries(Object.entries(Object(input)).filter(([field]) => !others.includes(field)));
  const intent = z.preprocess(withoutOthers, z.strictObject(shape)).transform(intentOf);
  return { kind, subject: Object.keys(shape)[0], intent };
}

function reading(...paths: (string | string[] | null | undefined)[]): Intent {
  return { does: 'read', paths: paths.flatMap((each) => each ?? []) };
}

const fetching = (others: string[]): BuiltInTool =>
  tool('web', { url: text }, others, ({ url }) => ({ does: 'fetch', target: url }));
const searchingWeb = (others: string[]): BuiltInTool =>
  tool('web', { query: text }, others, ({ query }) => ({ does: 'search', target: query }));

const copilotPaths = z.union([text, z.array(text)]).nullish();
const copilotShell = tool(
  'command',
  { command: text, description: maybeText },
  ['shellId', 'mode', 'detach', 'initial_wait'],
  ({ command, description }) => ({ does: 'run', command, reason: description }),
);
const copilotGrep = tool(
  'search',
  { pattern: text, paths: copilotPaths },
  ['output_mode', 'glob', 'type', '-i', '-A', '-B', '-C', '-n', 'head_limit', 'multiline'],
  ({ paths }) => reading(paths),
);

const copilot: Record<string, BuiltInTool> = {
  bash: copilotShell,
  powershell: copilotShell,
  view: tool('read', { path: text }, ['view_range', 'forceReadLargeFiles'], ({ path }) => reading(path)),
  grep: copilotGrep,
  rg: copilotGrep,
  glob: tool('search', { pattern: text, paths: copilotPaths }, [], ({ pattern, paths }) =>
    reading(paths, pattern),
  ),
  create: tool('edit', { path: text, file_text: text }, [], ({ path, file_text }) => ({
    does: 'write',
    path,
    content: file_text,
  })),
  edit: tool('edit', { path: text, old_str: text, new_str: maybeText }, [], ({ path, old_str, new_str }) => ({
    does: 'replace',
    path,
    oldText: old_str,
    newText: new_str ?? '',
  })),
  apply_patch: {
    kind: 'edit',
    intent: z
      .union([text, z.strictObject({ input: text }).transform(({ input }) => input)])
      .transform((patch) => ({ does: 'patch', patch }) as const),
  },
  web_fetch: fetching(['max_length', 'start_index', 'raw']),
  web_search: searchingWeb([]),
  skill: { kind: 'other', subject: 'skill' },
};

/** `i` is the model's own word on its intent. */
const omp: Record<string, BuiltInTool> = {
  bash: tool(
    'command',
    { command: text, cwd: maybeText, env: z.record(text.regex(/^\w+$/), text).nullish(), i: maybeText },
    ['timeout', 'pty'],
    ({ command, cwd, env, i }) => ({ does: 'run', command, directory: cwd, variables: env, reason: i }),
  ),
  eval: { kind: 'command', subject: 'code' },
  read: tool('read', { path: text }, ['i'], ({ path }) => reading(path)),
  grep: tool('search', { pattern: text, path: maybeText }, ['i', 'case', 'gitignore', 'skip'], ({ path }) =>
    reading(path),
  ),
  ast_grep: tool('search', { pat: text, path: maybeText }, ['i', 'lang', 'skip'], ({ path }) =>
    reading(path),
  ),
  glob: tool('search', { path: maybeText }, ['i', 'hidden', 'gitignore', 'limit'], ({ path }) =>
    reading(path),
  ),
  write: tool('edit', { path: text, content: text }, ['i'], (input) => ({ does: 'write', ...input })),
  edit: tool(
    'edit',
    { path: text, old_string: text, new_string: text, replace_all: maybeFlag },
    ['i'],
    ({ path, old_string, new_string, replace_all }) => ({
      does: 'replace',
      path,
      oldText: old_string,
      newText: new_string,
      everywhere: replace_all,
    }),
  ),
  web_search: searchingWeb(['i', 'recency', 'limit', 'max_tokens', 'temperature', 'num_search_results']),
};

const opencode: Record<string, BuiltInTool> = {
  // OpenCode adds `cwd` to what it reports, and does not obey one from the model.
  bash: tool(
    'command',
    { command: text, workdir: maybeText, description: maybeText },
    ['timeout', 'cwd'],
    ({ command, workdir, description }) => ({
      does: 'run',
      command,
      directory: workdir,
      reason: description,
    }),
  ),
  read: tool('read', { filePath: text }, ['offset', 'limit'], ({ filePath }) => reading(filePath)),
  grep: tool('search', { pattern: text, path: maybeText }, ['include'], ({ path }) => reading(path)),
  glob: tool('search', { pattern: text, path: maybeText }, [], ({ pattern, path }) => reading(path, pattern)),
  write: tool('edit', { filePath: text, content: text }, [], ({ filePath, content }) => ({
    does: 'write',
    path: filePath,
    content,
  })),
  edit: tool(
    'edit',
    { filePath: text, oldString: text, newString: text, replaceAll: maybeFlag },
    [],
    ({ filePath, oldString, newString, replaceAll }) => ({
      does: 'replace',
      path: filePath,
      oldText: oldString,
      newText: newString,
      everywhere: replaceAll,
    }),
  ),
  apply_patch: {
    kind: 'edit',
    intent: z
      .strictObject({ patchText: text })
      .transform(({ patchText }) => ({ does: 'patch', patch: patchText }) as const),
  },
  webfetch: fetching(['format', 'timeout']),
  websearch: searchingWeb(['numResults', 'livecrawl', 'type', 'contextMaxCharacters']),
  skill: { kind: 'other', subject: 'name' },
};

export function builtInTool(harness: AcpHarness, name: string): BuiltInTool | undefined {
  const tools = { copilot, omp, opencode }[harness];
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}
