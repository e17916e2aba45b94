/** Decides whether this window has a folder that agents may work in. */
import * as vscode from 'vscode';
import type { Obstacle } from '../ui/bridge.ts';

export type Project = { folder: string; obstacle?: undefined } | { folder?: undefined; obstacle: Obstacle };

export function currentProject(): Project {
  const [first, ...others] = vscode.workspace.workspaceFolders ?? [];
  if (!first) return { obstacle: 'no-folder' };
  if (others.length > 0) return { obstacle: 'multi-root' };
  if (first.uri.scheme !== 'file') return { obstacle: 'virtual' };
  if (!vscode.workspace.isTrusted) return { obstacle: 'untrusted' };
  return { folder: first.uri.fsPath };
}

/** Remote-SSH, WSL, a container or the web, which includes code-server: the person may not be at this machine. */
export function isRemoteWindow(): boolean {
  return vscode.env.remoteName !== undefined || vscode.env.uiKind === vscode.UIKind.Web;
}

export function onDidChangeProject(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(listener),
    vscode.workspace.onDidChangeWorkspaceFolders(listener),
  );
}
