/** Opens a scope's changes in the diff editor: one file by itself, and several in the multi-file one. */
import { posix } from 'node:path';
import * as vscode from 'vscode';
import * as protocol from '../../../server/protocol/index.ts';
import { printableLine } from '../../../server/protocol/plain-text.ts';
import type { ServerConnection } from '../connection.ts';
import type { ChangeDocuments, FileDocuments, Scoped } from './documents.ts';
import { choose } from './choose.ts';

/** The multi-file editor loads every file before it shows any. */
const MOST_FILES_AT_ONCE = 200;

export class ChangesEditor {
  constructor(
    private readonly connection: ServerConnection,
    private readonly documents: ChangeDocuments,
  ) {}

  async open(scoped: Scoped, path?: string): Promise<void> {
    const { title, changes } = await this.connection.request(protocol.listChanges, scoped);
    const files = await filesToShow(changes, path);
    if (files.length === 0) return;
    const prepared = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Band: Reading the changes' },
      () => this.documents.prepare(scoped, files),
    );
    const [first, ...others] = prepared;
    if (first && others.length === 0) return openFile(first, printableLine(title));
    // A side that is left out marks its file as added or deleted.
    const resources = prepared.map(({ file: { change }, before, after }) => [
      after,
      change === 'added' ? undefined : before,
      change === 'deleted' ? undefined : after,
    ]);
    await vscode.commands.executeCommand('vscode.changes', printableLine(title), resources);
  }
}

/** None when the person dismisses the choice among too many. */
async function filesToShow(
  { files, fileCount }: protocol.ChangeSummary,
  path: string | undefined,
): Promise<protocol.ChangedFile[]> {
  if (path !== undefined) {
    const file = files.find((each) => each.path === path);
    if (file) return [file];
    throw new protocol.Refusal('not-found', `${path} is no longer among these changes.`);
  }
  if (files.length === 0) throw new protocol.Refusal('not-found', 'There are no changes to show.');
  if (files.length <= MOST_FILES_AT_ONCE) return files;
  const chosen = await choose(
    `${protocol.count(fileCount)} files are too many to show at once. Choose one`,
    files.map((file) => ({ label: file.path, description: protocol.describeFileChange(file), value: file })),
  );
  return chosen ? [chosen] : [];
}

async function openFile({ file, before, after }: FileDocuments, title: string): Promise<void> {
  const name = printableLine(`${posix.basename(file.path)} (${protocol.describeFileChange(file)})`);
  await vscode.commands.executeCommand('vscode.diff', before, after, `${name} · ${title}`);
}
