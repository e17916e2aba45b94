/** Says what a tool call would do, as requests for the permission ladder. The tools' own requests say too little. */
import { isAbsolute, resolve } from 'node:path';
import type { ApprovalRequest, FileChange } from '../../protocol/approval-request.ts';
import { changeOfEdit, changeOfWrite } from '../claude-code/file-change.ts';
import { isInside } from '../permissions.ts';
import { patchedFiles, type PatchedFile } from './patch.ts';
import { absolutePath, listedPaths, schemeOf, textsIn } from './paths.ts';
import type { LaunchOptions } from './profile.ts';
import { isWebAddress, textField, type ToolCallDescription } from './tool-calls.ts';

const pathFields = ['path', 'paths', 'filePath'];
/** Oh My Pi's addresses for what belongs to the conversation itself. */
const ownSchemes = ['skill', 'rule', 'artifact', 'local', 'omp'];
const webSchemes = ['issue', 'pr'];

/** All must be allowed. `resolved` is the path that the tool itself has made of the input, where it tells. */
export async function requestsFor(
  call: ToolCallDescription,
  options: LaunchOptions,
  resolved?: string,
): Promise<ApprovalRequest[]> {
  const { kind, input } = call;
  if (kind === 'room') return [];
  if (kind === 'read' || kind === 'search') {
    const patterns = call.name === 'glob' ? textsIn(input, 'pattern') : [];
    const written = [...textsIn(input, ...pathFields), ...patterns].flatMap((each) =>
      listedPaths(each, options),
    );
    const requests = [...written, ...(resolved ? [resolved] : [])].flatMap((each) =>
      reading(each, call, options),
    );
    return [...new Map(requests.map((request) => [JSON.stringify(request), request])).values()];
  }

  const [command, query] = [textField(input, 'command'), textField(input, 'query')];
  if (kind === 'command' && command !== undefined) return [running(command, input, options)];
  const address = textField(input, 'url', 'path');
  if (kind === 'web' && address !== undefined) return [{ kind: 'web', action: 'fetch', target: address }];
  if (kind === 'web' && query !== undefined) return [{ kind: 'web', action: 'search', target: query }];
  if (kind !== 'edit') return [unknown(call)];

  if (schemeOf(textField(input, 'path') ?? '') === 'local') return [];
  const changes = await changesOf(input, options);
  if (changes.length === 0) return [unknown(call)];
  const named = changes.flatMap(({ path, movedTo }) => [path, movedTo ?? path]);
  if (resolved && !named.some((path) => isInside(path, resolved))) {
    changes.push({ path: resolved, change: 'update', diff: '' });
  }
  return [{ kind: 'edit', changes }];
}

/** A command is only searched for the paths' plain spelling: this stops accidents and no more. */
export function touchesDeniedPath({ kind, input }: ToolCallDescription, options: LaunchOptions): boolean {
  if (kind === 'room') return false;
  const patched = kind === 'edit' ? patchedFiles(input) : [];
  const paths = [
    ...textsIn(input, ...pathFields, 'cwd', 'workdir').flatMap((each) => listedPaths(each, options)),
    ...patched.flatMap(({ path, movedTo }) => [path, movedTo ?? path]),
  ]
    // Oh My Pi names lines of a file after a colon.
    .flatMap((path) => [path, path.replace(/(?<=..):[^\\/]*$/, '')])
    .map((path) => absolutePath(path, options));
  const command = textField(input, 'command') ?? '';
  return (options.deniedPaths ?? []).some(
    (denied) => command.includes(denied) || paths.some((path) => isInside(path, denied)),
  );
}

export function unknown({ name, input }: Pick<ToolCallDescription, 'name' | 'input'>): ApprovalRequest {
  return { kind: 'other', tool: name, detail: JSON.stringify(input, null, 2), isModelTool: true };
}

function reading(written: string, call: ToolCallDescription, options: LaunchOptions): ApprovalRequest[] {
  const scheme = schemeOf(written);
  if (isWebAddress(written) || webSchemes.includes(scheme ?? '')) {
    return [{ kind: 'web', action: 'fetch', target: written }];
  }
  if (scheme) return ownSchemes.includes(scheme) ? [] : [unknown(call)];
  const path = absolutePath(written, options);
  const isOpen = [options.folder, options.skillsRoot].some((folder) => folder && isInside(path, folder));
  return isOpen ? [] : [{ kind: 'read', path }];
}

function running(command: string, input: unknown, { folder }: LaunchOptions): ApprovalRequest {
  const directory = resolve(folder, textField(input, 'workdir', 'cwd') ?? '');
  const reason = textField(input, 'description', 'i');
  // Oh My Pi's shell takes variables apart from the command, and they change what it does.
  const variables = Object.entries(Object(Object(input).env));
  const assignments = variables.map(([name, value]) => `${name}=${JSON.stringify(value)} `).join('');
  return { kind: 'command', command: assignments + command, directory, ...(reason && { reason }) };
}

/** Empty for an edit that Band cannot read. */
async function changesOf(input: unknown, options: LaunchOptions): Promise<FileChange[]> {
  const written = textField(input, 'filePath', 'path');
  const content = textField(input, 'content', 'file_text');
  const oldText = textField(input, 'old_str', 'old_string', 'oldString');
  if (content === undefined && oldText === undefined) {
    return Promise.all(patchedFiles(input).map((file) => changeOfPatch(file, options)));
  }
  // With two paths there is no telling which one the tool uses.
  if (written === undefined || schemeOf(written) || new Set(textsIn(input, ...pathFields)).size > 1)
    return [];
  const path = absolutePath(written, options);
  if (oldText === undefined) return [await changeOfWrite(path, content ?? '')];
  // Likewise for input that is both a write and an edit.
  if (content !== undefined) return [];
  const { replace_all, replaceAll } = Object(input) as Record<string, unknown>;
  const new_string = textField(input, 'new_str', 'new_string', 'newString') ?? '';
  const edit = { old_string: oldText, new_string, replace_all: (replace_all ?? replaceAll) === true };
  return [await changeOfEdit(path, edit)];
}

async function changeOfPatch(file: PatchedFile, options: LaunchOptions): Promise<FileChange> {
  const path = absolutePath(file.path, options);
  if (file.change === 'delete') return { ...(await changeOfWrite(path, '')), change: 'delete' };
  if (file.change === 'add')
    return changeOfWrite(path, file.lines.map((line) => `${line.slice(1)}\n`).join(''));
  // These hunks have no line numbers.
  const hunks = file.lines[0]?.startsWith('@@') ? file.lines : ['@@', ...file.lines];
  const movedTo = file.movedTo && absolutePath(file.movedTo, options);
  return { path, change: 'update', ...(movedTo && { movedTo }), diff: `${hunks.join('\n')}\n` };
}

/** The one file that a tool's own request names. */
export function resolvedPathOf(request: unknown): string | undefined {
  const path = textField(request, 'fileName', 'filepath', 'path');
  return path && isAbsolute(path) ? path : undefined;
}
