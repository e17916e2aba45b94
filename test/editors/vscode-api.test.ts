/** Another extension that uses what Band's `activate` returns, in real VS Code. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { findPackageRoot } from '../../client/sdk/index.ts';
import { say } from '../rig/model/steps.ts';
import { ARCHITECT, heardBy } from '../rig/team.ts';
import { useVsCode } from './suite.ts';

describe("the VS Code extension's API", () => {
  const startMachine = useVsCode();

  it('runs the documented example in the window, with the editor as context', async () => {
    const page = fs.readFileSync(join(findPackageRoot(), 'docs', 'sdk.md'), 'utf8');
    const [, example] = /## From another extension.*?```js\n(.*?)```/s.exec(page)!;
    const { band, openWindow } = await startMachine({
      files: { 'sum.js': 'const sum = (a, b) => a - b;\n' },
      extension: {
        manifest: {
          extensionDependencies: ['band-team.band-team'],
          contributes: { commands: [{ command: 'other.ask', title: 'Ask from another extension' }] },
        },
        source: `const vscode = require('vscode');
          exports.activate = () => void vscode.commands.registerCommand('other.ask', async () => {
            await vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'sum.js'));
            ${example}
            let last;
            for await (const update of task) if (update.type === 'message') last = update.text;
            const refusal = await project.startTask('@Nobody go.').catch((error) => error);
            await project.close();
            vscode.window.showWarningMessage([last, refusal instanceof band.Refusal && refusal.reason].join(' / '));
          });`,
      },
    });
    band.model.script(ARCHITECT, [say('It subtracts.')]);
    const window = await openWindow();
    await window.runCommand('Ask from another extension');
    await window.page.locator('.notification-toast', { hasText: 'It subtracts. / unknown-name' }).waitFor();
    assert.deepEqual(
      heardBy(band.model.requests[0]!).map((text) => text.trim()),
      ['Explain this.\n\n`sum.js:1`\n```javascript\nconst sum = (a, b) => a - b;\n```'],
    );
    await window.openBand();
    await window.sidebar.getByText('Explain this.').first().waitFor();
  });
});
