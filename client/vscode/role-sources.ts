import * as vscode from 'vscode';
import type { ServerConnection } from './connection.ts';
import type { Relay } from './relay.ts';

export function registerRoles(_relay: Relay, _connection: ServerConnection): vscode.Disposable {
  return vscode.Disposable.from();
}
