/** Shows the server's alerts as notifications, whose Open leads to the approval, message or room. */
import * as vscode from 'vscode';
import type { Alert } from '../../server/protocol/index.ts';
import type { Reveal } from '../ui/shell.ts';
import type { Sidebar } from './sidebar.ts';
import { withoutCommands } from '../ui/text/without-commands.ts';
import { toastText } from './toast-text.ts';

export async function showAlert(alert: Alert, sidebar: Sidebar): Promise<void> {
  const text = toastText(alert.type === 'attention' ? withoutCommands(alert.text) : alert.text);
  const choice = await (alert.type === 'mention'
    ? vscode.window.showInformationMessage(text, 'Open')
    : vscode.window.showWarningMessage(text, 'Open'));
  if (choice) await sidebar.reveal(placeOf(alert));
}

function placeOf(alert: Alert): Reveal {
  const { roomId } = alert;
  if (alert.type === 'approval') return { target: 'approval', roomId, approvalId: alert.approvalId };
  if (alert.type === 'mention') return { target: 'message', roomId, sequence: alert.sequence };
  return { target: 'room', roomId };
}
