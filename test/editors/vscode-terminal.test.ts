/** The VSIX on a machine with no Node, npm or compiler, used from the integrated terminal. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { assertHoldsOnly, filesIn, smallTask, stripPath } from '../rig/installation.ts';
import { hold, runCommand, say } from '../rig/model/steps.ts';
import { ENGINEER } from '../rig/team.ts';
import { useVsCode } from './suite.ts';
import type { Workbench } from './workbench.ts';

describe('the installed extension', () => {
  const startMachine = useVsCode();

  const screen = (window: Workbench) => window.page.locator('.terminal-wrapper.active .xterm-rows');
  async function enter(window: Workbench, line: string): Promise<void> {
    await window.page.locator('.terminal-wrapper.active .xterm-helper-textarea').focus();
    await window.page.keyboard.insertText(line);
    await window.page.keyboard.press('Enter');
  }
  async function activate(window: Workbench): Promise<void> {
    await window.runCommand('Band: Show Output');
    await window.page.locator('.part.panel .monaco-editor.focused').waitFor();
  }
  const shown = (window: Workbench, text: string | RegExp) =>
    screen(window).filter({ hasText: text }).waitFor();

  it('holds only what runs, and gives the terminal a `band` that outlives an update', async () => {
    const { band, openWindow } = await startMachine({
      tools: ['claude-code'],
      // The other renderers draw on a canvas, which has no text to read.
      settings: {
        'terminal.integrated.gpuAcceleration': 'off',
        'terminal.integrated.stickyScroll.enabled': false,
      },
      prepare(machine) {
        fs.rmSync(machine.packageRoot, { recursive: true });
        stripPath(machine, 'node', 'nodejs', 'npm', 'npx');
        // As Debian's profile does to a login shell.
        fs.writeFileSync(join(machine.home, '.bashrc'), `PATH=${machine.environment.PATH}\nPS1='ready> '\n`);
      },
    });
    const extensions = join(band.root, 'code-server', 'extensions');
    const name = fs.readdirSync(extensions).find((each) => each.startsWith('band-team.'))!;
    const folder = join(extensions, name);
    const isAddon = (file: string) => /^dist\/server\/native\/\w+\.node$/.test(file);
    assertHoldsOnly(
      filesIn(folder).filter((file) => !isAddon(file)),
      [
        /^\.vsixmanifest$/,
        /^docs\/[\w./-]+\.(md|json|png)$/,
        /^client\/vscode\/media\/[\w/-]+\.(png|svg|md)$/,
      ],
    );

    const window = await openWindow();
    await activate(window);
    await window.runCommand('Terminal: Create New Terminal');
    await shown(window, 'ready>');
    const work = hold(runCommand('touch made'));
    band.model.script(ENGINEER, [work, say('I made it.')]);
    const commands = [smallTask.addAgent, smallTask.run].map((words) => `band '${words.join("' '")}'`);
    await enter(window, `! command -v node && ${commands.join(' && ')} </dev/null; echo "Task: $?"`);
    await Promise.race([work.reached, shown(window, /Task: \d/)]);

    // An update leaves the new version in a folder of another name.
    const index = join(extensions, 'extensions.json');
    fs.cpSync(folder, `${folder}-next`, { recursive: true });
    fs.rmSync(folder, { recursive: true });
    work.release();
    await shown(window, /Task: \d/);
    assert.match(await screen(window).innerText(), /Finished.*Task:\s0/s);
    smallTask.assertDone(band);
    await enter(window, 'band rooms');
    await shown(window, /Reload\sthe\sVS\sCode\swindow/);

    fs.writeFileSync(index, fs.readFileSync(index, 'utf8').replaceAll(name, `${name}-next`));
    await window.reload();
    // The terminal takes the panel when it comes back.
    await shown(window, /Task:\s0/);
    await activate(window);
    await window.runCommand('View: Toggle Terminal');
    // The same shell, with the PATH that it had before.
    await shown(window, /Task:\s0/);
    await enter(window, 'clear; band rooms; echo "Rooms: $?"');
    await shown(window, /Rooms: \d/);
    assert.match(await screen(window).innerText(), /Make\sa\sfile.*Rooms:\s0/s);
  });
});
