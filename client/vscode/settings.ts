/** Reads the `band.*` settings from VS Code for the writer that passes them on. */
import * as vscode from 'vscode';
import { bandHome, connect, setSetting, type Setting } from '../sdk/index.ts';
import { SettingsWriter } from './settings-writer.ts';
import { toastText } from './toast-text.ts';

const SECTION = 'band';

interface Manifest {
  contributes: { configuration: { properties: Record<string, unknown> } };
}

export function createSettingsWriter(context: vscode.ExtensionContext): SettingsWriter {
  const { properties } = (context.extension.packageJSON as Manifest).contributes.configuration;
  const keys = Object.keys(properties).map((name) => name.slice(`${SECTION}.`.length));
  return new SettingsWriter({
    recordPath: vscode.Uri.joinPath(context.globalStorageUri, 'written-settings.json').fsPath,
    home: bandHome(),
    chosen() {
      const settings = vscode.workspace.getConfiguration(SECTION);
      return Object.fromEntries(keys.map((key) => [key, settings.inspect(key)?.globalValue]));
    },
    warn: (problem) => void vscode.window.showWarningMessage(toastText(problem)),
  });
}

/** A remote window lists settings of machine scope only on its Remote tab. */
export async function openSettings({ extension }: vscode.ExtensionContext): Promise<void> {
  const command = vscode.env.remoteName ? 'openRemoteSettings' : 'openSettings';
  await vscode.commands.executeCommand(`workbench.action.${command}`, { query: `@ext:${extension.id}` });
}

export function onDidChangeSettings(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration(SECTION)) listener();
  });
}

/** Agents of other windows and of `band run` obey a setting too, so it cannot wait until this window connects. */
export async function setUnconnected(
  { extensionPath }: vscode.ExtensionContext,
  key: string,
  value: Setting['value'],
): Promise<void> {
  const client = await connect({ packageRoot: extensionPath });
  try {
    await client.request(setSetting, { key, value });
  } finally {
    client.close();
  }
}
