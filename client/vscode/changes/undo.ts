/** Undoes a turn once the person has confirmed it, and shows the conflicts where it cannot be undone. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import * as protocol from '../../../server/protocol/index.ts';
import { exact, printableLine } from '../../../server/protocol/plain-text.ts';
import type { ServerConnection } from '../connection.ts';
import { toastText } from '../toast-text.ts';

const SCHEME = 'band-conflicts';
/** For a tab that VS Code brings back after a reload. */
const GONE = 'Run "Band: Undo a Turn..." again to see the conflicts.\n';

export class Undo implements vscode.Disposable {
  private readonly reports = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => this.reports.get(query) ?? GONE,
  });

  constructor(private readonly connection: ServerConnection) {}

  async run(turn: protocol.ChangesEntry): Promise<void> {
    const what = protocol.describeTurnChanges(turn);
    const detail = `${what}: ${pathsOf(turn)}\n\nLater edits are kept, and the team is told.`;
    if (!(await vscode.window.showWarningMessage('Undo this turn?', { modal: true, detail }, 'Undo'))) return;
    const { conflicts } = await this.connection.request(protocol.undoTurn, { turnId: turn.turnId });
    if (conflicts.length === 0)
      return void vscode.window.showInformationMessage(toastText(`Undone: ${what}.`));

    const refusal =
      'Nothing was undone, because later edits are in the way. Undo the later turns first, or change the files yourself.';
    const uri = vscode.Uri.from({ scheme: SCHEME, path: '/Undo conflicts.txt', query: randomUUID() });
    this.reports.set(uri.query, `${refusal}\n\n${conflicts.map(showConflict).join('\n\n')}\n`);
    await vscode.window.showTextDocument(uri);
    void vscode.window.showWarningMessage(refusal);
  }

  dispose(): void {
    this.provider.dispose();
  }
}

export function pathsOf({ changes: { files, fileCount } }: protocol.ChangesEntry): string {
  return files.map(({ path }) => printableLine(path)).join(', ') + (fileCount > files.length ? ', …' : '');
}

function showConflict({ path, reason, excerpt }: protocol.Conflict): string {
  return `${printableLine(`${path}: ${reason}`)}\n\n${exact(excerpt.replaceAll('\r\n', '\n'))}`.trimEnd();
}
