/** Describes a recorded tool call in one line. The five tools name their tools and fields much alike. */
import path from 'node:path';
import { oneLine } from '../../protocol/wording.ts';
import { patchedFiles } from '../acp/patch.ts';
import type { ToolKind } from '../coding-agent.ts';

const SUMMARY_CHARACTERS = 300;
const ROOM_TOOL = /^(?:mcp__band__?|band[-_])/;
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'path'];

/** For each kind, the tools' names and the input fields that say most about a call. */
const kinds: [kind: ToolKind, names: RegExp, fields: string[]][] = [
  ['command', /^(?:bash|powershell|shell|shell_command|exec_command)$/i, ['command', 'cmd']],
  ['edit', /^(?:edit|multiedit|notebookedit|write|create|apply_patch)$/i, PATH_FIELDS],
  ['read', /^(?:read|view|view_image)$/i, PATH_FIELDS],
  ['search', /^(?:grep|glob|rg)$/i, ['pattern', 'path']],
  ['web', /^web_?(?:search|fetch)$/i, ['query', 'url']],
];

export function describeCall(
  name: string,
  input: unknown,
  folder: string,
): { kind: ToolKind; name: string; text: string } {
  if (ROOM_TOOL.test(name)) {
    const bare = name.replace(ROOM_TOOL, '');
    return { kind: 'room', name: bare, text: bare };
  }
  const [kind = 'other', , fields = []] = kinds.find(([, names]) => names.test(name)) ?? [];
  const given: unknown[] = fields.flatMap((field) => Object(input)[field] ?? []);
  const subjects = [
    ...given,
    ...(kind === 'edit' ? patchedFiles(input).map((file) => file.path) : []),
  ].filter((subject) => typeof subject === 'string');
  const text =
    kind === 'edit' || kind === 'read'
      ? subjects.map((file) => shortPath(file, folder)).join(', ')
      : kind === 'command'
        ? withoutShell(subjects).join(' ')
        : subjects[0];
  return { kind, name, text: oneLine(text || name, SUMMARY_CHARACTERS) };
}

function withoutShell(words: string[]): string[] {
  return words.length === 3 && /^-l?c$/.test(words[1] ?? '') ? words.slice(2) : words;
}

function shortPath(file: string, folder: string): string {
  return file.startsWith(folder + path.sep) ? file.slice(folder.length + 1) : file;
}
