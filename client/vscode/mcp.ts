import * as vscode from 'vscode';
import type { ServerConnection } from './connection.ts';

export function registerMcp(
  _context: vscode.ExtensionContext,
  _connection: ServerConnection,
): vscode.Disposable {
  return vscode.Disposable.from();
}
