/** The editor's part in custom roles: picking and opening a linked source, and Band: Copy a Packaged Skill. */
import { stat } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import { errorMessage, Refusal } from '../../server/protocol/index.ts';
import { findPackageRoot } from '../sdk/package.ts';
import { openRoleSource, pickRoleSource } from '../ui/shell.ts';
import type { ServerConnection } from './connection.ts';
import type { Relay } from './relay.ts';
import { toastText } from './toast-text.ts';

const FOLDERS_ONLY = { canSelectFiles: false, canSelectFolders: true };
const dialogs: Record<'file' | 'folder', vscode.OpenDialogOptions> = {
  file: { title: "Choose the role's Markdown file", filters: { Markdown: ['md', 'markdown'] } },
  folder: { title: 'Choose the folder that holds the skills', ...FOLDERS_ONLY },
};

export function registerRoles(relay: Relay, _connection: ServerConnection): vscode.Disposable {
  relay.handle(pickRoleSource, async ({ kind, near }) => ({ path: await choosePath(dialogs[kind], near) }));
  relay.handle(openRoleSource, async ({ kind, path, line }) => {
    if (!isAbsolute(path)) throw new Refusal('invalid-input', 'Check the path first.');
    await (kind === 'file' ? openMarkdown(path, line) : revealFolder(path));
    return null;
  });
  return vscode.commands.registerCommand('band.copySkill', () =>
    copySkill().catch((error: unknown) => {
      void vscode.window.showErrorMessage(toastText(`Band did not copy the skill. ${errorMessage(error)}`));
    }),
  );
}

async function choosePath(dialog: vscode.OpenDialogOptions, near?: string): Promise<string | null> {
  const defaultUri =
    near && isAbsolute(near)
      ? vscode.Uri.file(await nearestFolder(near))
      : vscode.workspace.workspaceFolders?.[0]?.uri;
  const [chosen] = (await vscode.window.showOpenDialog({ openLabel: 'Choose', defaultUri, ...dialog })) ?? [];
  if (chosen && chosen.scheme !== 'file')
    throw new Refusal('invalid-input', 'Choose something on the machine that runs the agents.');
  return chosen?.fsPath ?? null;
}

/** The page names the path, so nothing but Markdown is opened. */
async function openMarkdown(path: string, line = 1): Promise<void> {
  if (!/\.(?:md|markdown)$/i.test(path))
    throw new Refusal('invalid-input', `${path} is not a Markdown file.`);
  if (!(await stat(path).catch(() => undefined))?.isFile())
    throw new Refusal('not-found', `There is no file at ${path}. Put it back, or choose another.`);
  const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path), options);
}

/** For a folder that is gone, shows where it was. */
async function revealFolder(path: string): Promise<void> {
  const folder = vscode.Uri.file(await nearestFolder(path));
  if (vscode.workspace.getWorkspaceFolder(folder))
    return vscode.commands.executeCommand('revealInExplorer', folder);
  if (!vscode.env.remoteName) return vscode.commands.executeCommand('revealFileInOS', folder);
  // A remote machine has no file manager to show.
  const [file] =
    (await vscode.window.showOpenDialog({ title: 'Open a file of a skill', defaultUri: folder })) ?? [];
  if (file) await vscode.commands.executeCommand('vscode.open', file);
}

async function nearestFolder(path: string): Promise<string> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  return isFolder || dirname(path) === path ? path : nearestFolder(dirname(path));
}

async function copySkill(): Promise<void> {
  const { copyPackagedSkill, packagedSkills } = await import('../../server/skills/packaged.ts');
  const { isSkillName, MANIFEST, NAME_RULE } = await import('../../server/skills/manifest.ts');
  const packaged = join(findPackageRoot(), 'skills');
  const skill = await vscode.window.showQuickPick(
    (await packagedSkills(packaged)).map(({ name, description }) => ({ label: name, detail: description })),
    { title: 'Copy a packaged skill', placeHolder: 'The skill to start from' },
  );
  if (!skill) return;
  const name = skill.label;
  const newName = await vscode.window.showInputBox({
    title: 'Name the copy',
    value: name === 'band-room' ? name : name.replace('band-', 'my-'),
    prompt: `Named ${name}, it replaces Band's own and gets none of Band's updates.`,
    validateInput: (typed) => (isSkillName(typed) ? undefined : `Use ${NAME_RULE}.`),
  });
  if (!newName) return;
  const folder = await choosePath({ title: 'Choose your skills folder', ...FOLDERS_ONLY });
  if (!folder) return;
  await openMarkdown(join(await copyPackagedSkill({ packaged, name, folder, newName }), MANIFEST));
  void vscode.window.showInformationMessage(
    toastText(`Copied ${name}. To use it, give a Custom agent the skills folder ${folder}.`),
  );
}
