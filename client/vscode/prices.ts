/** Band: Edit Price Table. The server makes the file and notices each save. */
import * as vscode from 'vscode';
import { ensurePriceFile, errorMessage } from '../../server/protocol/index.ts';
import type { ServerConnection } from './connection.ts';

export function registerPrices(connection: ServerConnection): vscode.Disposable {
  return vscode.commands.registerCommand('band.editPrices', async () => {
    try {
      await connection.connect();
      const { file } = await connection.request(ensurePriceFile, {});
      const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
      // As plain JSON, every comment would be marked as an error.
      await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, 'jsonc'));
    } catch (error) {
      void vscode.window.showErrorMessage(`Band could not open the price table. ${errorMessage(error)}`);
    }
  });
}
