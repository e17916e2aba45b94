/** Shows an edit that waits for approval in the diff editor, as two read-only documents, until it is answered. */
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import { openDiff } from '../ui/shell.ts';
import { sidesOf } from './change-sides.ts';
import type { ServerConnection } from './connection.ts';
import type { Relay } from './relay.ts';

const SCHEME = 'band-edit';
/** For a tab that VS Code brings back after a reload. */
const GONE = 'Open this edit again from its card in Band.\n';

export function handleOpenDiff(relay: Relay, connection: ServerConnection): vscode.Disposable {
  const texts = new Map<string, string>();
  /** The path gives the document its language. The query is new each time, since the file may have changed. */
  const document = (approvalId: string, path: string, text: string): vscode.Uri => {
    const uri = vscode.Uri.file(path).with({ scheme: SCHEME, query: randomUUID(), fragment: approvalId });
    texts.set(uri.query, text);
    return uri;
  };

  relay.handle(openDiff, async ({ approvalId, path }) => {
    const { approvals } = await connection.request(protocol.listApprovals, {});
    const approval = approvals.find(({ id }) => id === approvalId);
    if (!approval) throw new protocol.Refusal('approval-ended', 'This edit no longer waits for an answer.');
    const { request, agent } = approval;
    const change = request.kind === 'edit' && request.changes.find((each) => each.path === path);
    if (!change) throw new protocol.Refusal('not-found', `This request does not change ${path}.`);

    const { before, after, whole } = await sidesOf(change);
    await vscode.commands.executeCommand(
      'vscode.diff',
      document(approvalId, path, before),
      document(approvalId, change.movedTo ?? path, after),
      `${basename(path)} (proposed by ${agent.name}${whole ? '' : ', changed parts only'})`,
    );
    return null;
  });

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => texts.get(query) ?? GONE,
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed) {
        if (!isEdit(input) || tabsOf(({ query }) => query === input.modified.query).length > 0) continue;
        texts.delete(input.original.query);
        texts.delete(input.modified.query);
      }
    }),
    connection.on(protocol.approvalChanged, ({ approval: { id, ending } }) => {
      const tabs = ending ? tabsOf(({ fragment }) => fragment === id) : [];
      if (tabs.length > 0) void vscode.window.tabGroups.close(tabs, true);
    }),
  );
}

function isEdit(input: unknown): input is vscode.TabInputTextDiff {
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
}

function tabsOf(matches: (proposed: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => isEdit(input) && matches(input.modified));
}
