/** Band: Help, in real VS Code. */
import { useVsCode } from './suite.ts';

describe('the manual in VS Code', () => {
  const startMachine = useVsCode();

  it('opens from the installed extension, and leads to its other pages', async () => {
    const window = await (await startMachine()).openWindow();
    await window.runCommand('Band: Help');
    const preview = window.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    await preview.getByRole('link', { name: 'Troubleshooting' }).click();
    await preview.getByRole('heading', { name: 'An agent will not start' }).waitFor();
  });
});
