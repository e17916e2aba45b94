/** Says what a tool call would do, as requests for the permission ladder. The tools' own requests say too little. */
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { ApprovalRequest, FileChange } from '../../protocol/approval-request.ts';
import { changeOfEdit, changeOfWrite } from '../claude-code/file-change.ts';
import { isInside } from '../permissions.ts';
import { builtInTool, type Intent } from './built-in-tools.ts';
import { patchedFiles, type PatchedFile } from './patch.ts';
import { absolutePath, filesBeforeSelector, listedPaths, schemeOf, textsIn } from './paths.ts';
import type { LaunchOptions } from './profile.ts';
import { isWebAddress, textField, type ToolCallDescription } from './tool-calls.ts';

const pathFields = ['path', 'paths', 'filePath', 'cwd', 'workdir'];
/** Oh My Pi's addresses for what belongs to the conversation itself. */
const ownSchemes = ['skill', 'rule', 'artifact', 'local', 'omp'];
const webSchemes = ['issue', 'pr'];

type Edit = Extract<Intent, { does: 'write' | 'replace' | 'patch' }>;

/** All must be allowed. `resolved` is the path that the tool itself has made of the input, where it tells. */
export async function requestsFor(
  call: ToolCallDescription,
  options: LaunchOptions,
  resolved?: string,
): Promise<ApprovalRequest[]> {
  if (call.kind === 'room') return [];
  const intent = builtInTool(options.type, call.name)?.intent?.safeParse(call.input).data;
  if (!intent) return [unknown(call)];
  switch (intent.does) {
    case 'run':
      return [running(intent, options)];
    case 'fetch':
    case 'search':
      return [{ kind: 'web', action: intent.does, target: intent.target }];
    case 'read': {
      const written = intent.paths.flatMap((each) =>
        call.kind === 'web' ? each : listedPaths(each, options),
      );
      const requests = [...written, ...(resolved ? [resolved] : [])].flatMap((each) =>
        reading(each, call, options),
      );
      return [...new Map(requests.map((request) => [JSON.stringify(request), request])).values()];
    }
    default:
      return editing(intent, call, options, resolved);
  }
}

async function editing(
  intent: Edit,
  call: ToolCallDescription,
  options: LaunchOptions,
  resolved?: string,
): Promise<ApprovalRequest[]> {
  if (options.type === 'omp' && 'path' in intent && schemeOf(intent.path) === 'local') return [];
  const changes = await changesOf(intent, options);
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
    ...textsIn(input, ...pathFields).flatMap((each) => listedPaths(each, options)),
    ...patched.flatMap(({ path, movedTo }) => [path, movedTo ?? path]),
  ]
    .map((path) => absolutePath(path, options))
    // A selector can also follow a file that is not there yet.
    .flatMap((path) => [path, path.replace(/(?<=..):[^\\/]*$/, ''), ...filesBeforeSelector(path)]);
  const command = textField(input, 'command') ?? '';
  return (options.deniedPaths ?? []).some(
    (denied) => command.includes(denied) || paths.some((path) => isInside(path, denied)),
  );
}

function unknown({ name, input }: Pick<ToolCallDescription, 'name' | 'input'>): ApprovalRequest {
  return { kind: 'other', tool: name, detail: JSON.stringify(input, null, 2), isModelTool: true };
}

function reading(written: string, call: ToolCallDescription, options: LaunchOptions): ApprovalRequest[] {
  const scheme = schemeOf(written);
  if (options.type === 'omp') {
    if (isWebAddress(written) || webSchemes.includes(scheme ?? '')) {
      return [{ kind: 'web', action: 'fetch', target: written }];
    }
    if (ownSchemes.includes(scheme ?? '')) return [];
  }
  if (scheme) return [unknown(call)];
  const whole = absolutePath(written, options);
  const outside = [...filesBeforeSelector(whole), whole].filter(
    (path) => ![options.folder, options.skillsRoot].some((folder) => folder && isInside(path, folder)),
  );
  const present = outside.filter((path) => existsSync(path));
  return (present.length > 0 ? present : outside).map((path) => ({ kind: 'read', path }));
}

function running(intent: Extract<Intent, { does: 'run' }>, options: LaunchOptions): ApprovalRequest {
  const { command, variables, reason } = intent;
  const written = intent.directory ?? '';
  const directory = resolve(
    options.folder,
    options.type === 'omp' ? absolutePath(written, options) : written,
  );
  // Oh My Pi's shell takes variables apart from the command, and they change what it does.
  const assignments = Object.entries(variables ?? {}).map(
    ([name, value]) => `${name}=${JSON.stringify(value)} `,
  );
  return { kind: 'command', command: assignments.join('') + command, directory, ...(reason && { reason }) };
}

/** Empty for an edit that Band cannot read. */
async function changesOf(intent: Edit, options: LaunchOptions): Promise<FileChange[]> {
  if (intent.does === 'patch') {
    return Promise.all(patchedFiles(intent.patch).map((file) => changeOfPatch(file, options)));
  }
  const path = absolutePath(intent.path, options);
  // With a selector, Oh My Pi writes into an archive or a database.
  if (schemeOf(intent.path) || (options.type === 'omp' && filesBeforeSelector(path).length > 0)) return [];
  if (intent.does === 'write') return [await changeOfWrite(path, intent.content)];
  const { oldText, newText, everywhere } = intent;
  return [
    await changeOfEdit(path, { old_string: oldText, new_string: newText, replace_all: everywhere === true }),
  ];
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
