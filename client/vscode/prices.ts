import * as vscode from 'vscode';
import type { ServerConnection } from './connection.ts';

export function registerPrices(
  _context: vscode.ExtensionContext,
  _connection: ServerConnection,
): vscode.Disposable {
  return vscode.Disposable.from();
}
