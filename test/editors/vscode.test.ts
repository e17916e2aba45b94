/** Daily work in the sidebar: the packed extension in real VS Code, with the real server and coding tools. */
import assert from 'node:assert/strict';
import * as protocol from '../../server/protocol/index.ts';
import * as fix from '../rig/fix-the-test.ts';
import { fail, hold, rawTool, roomTool, runCommand, say, writeFile } from '../rig/model/steps.ts';
import { useVsCode } from './suite.ts';

const ARCHITECT = 'You are Architect,';
const ENGINEER = 'You are Engineer,';

describe('the VS Code sidebar', () => {
  const startMachine = useVsCode();

  it('takes a task through assignment, approvals, review and a correction to a report', async () => {
    const { band, openWindow } = await startMachine({ files: fix.files });
    fix.scriptTheFix(band.model);
    assert.equal(fix.projectTestPasses(band), false);

    const window = await openWindow();
    // The timeline draws only the rows near the screen, and this room is read from end to end.
    await window.page.setViewportSize({ width: 1100, height: 2000 });
    await window.openBand();
    await window.send(fix.task);
    await window.message('Architect', 'task #1').waitFor();

    for (const line of ['values.sort((a, b) => a - b)', fix.fixedLine]) {
      const edit = window.card('Engineer wants to change a file');
      await edit.locator('.added', { hasText: line }).waitFor();
      assert.equal(band.project.read('median.js').includes(line), false);
      await window.sidebar.getByRole('button', { name: /Tasks/ }).waitFor();
      await window.button('Allow once').click();

      const command = window.card('Engineer wants to run a command');
      assert.equal(await command.locator('pre').textContent(), fix.testCommand);
      await window.button('Allow once').click();
    }

    await window.message('Architect', 'I reviewed the diff and asked for one correction').waitFor();
    await window.message('user', fix.task).getByText('Handled by Architect').waitFor();
    const result = await window.sidebar.getByRole('article', { name: 'Result' }).innerText();
    assert.match(result, /Done, but not checked.*approved by Architect.*median\.js.*\$\d.*npm test/s);
    const roster = await window.sidebar.getByRole('list', { name: 'Agents' }).innerText();
    assert.match(roster, /Architect\s+Claude Code.*Engineer\s+Codex/s);
    await window.sidebar.locator('.fold summary', { hasText: 'Architect Get changes' }).last().click();
    await window.sidebar.locator('.tool-call pre', { hasText: `+  ${fix.fixedLine}` }).waitFor();

    band.model.assertFinished();
    assert.equal(fix.projectTestPasses(band), true);
    assert.equal(band.project.git('status', '--porcelain'), ' M median.js');

    await window.button('Back to chats').click();
    await window.sidebar.getByRole('button', { name: fix.task }).click();
    await window.message('Architect', 'one correction: sort reorders').waitFor();
  });

  it('keeps a draft that was refused, and shows hostile Markdown as text', async () => {
    const { band, openWindow } = await startMachine();
    const html = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
    const links = '[run](command:workbench.action.closeSidebar) [script](javascript:alert(1))';
    band.model.script(ARCHITECT, [say(`**Bold** ${html} ${links} ![pixel](${band.model.url}/pixel.png)`)]);
    const window = await openWindow();
    await window.openBand();

    await window.send('@Architec say something');
    assert.match(await window.sidebar.getByRole('alert').innerText(), /Architec\b.*Architect.*Engineer/s);
    assert.equal(await window.draft(), '@Architec say something');

    await window.composer.fill('@Architect say');
    await window.composer.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await window.composer.press('Shift+Enter');
    await window.composer.pressSequentially('something');
    await window.composer.press('Enter');

    const reply = window.message('Architect', html);
    assert.equal(await reply.locator('.markdown strong').textContent(), 'Bold');
    assert.equal(await reply.locator('img, script').count(), 0);
    assert.deepEqual(await reply.getByRole('link').allTextContents(), ['Image: pixel']);
    assert.match(band.model.requests[0]!.latestInput, /say\s+something/);
    assert.equal(await window.draft(), '');
  });

  it('answers a question, denies with a reason and allows always, from the keyboard', async () => {
    const { band, openWindow } = await startMachine();
    const options = ['Tabs', 'Spaces'].map((label) => ({ label, description: `Indent with ${label}` }));
    const questions = ['Indent?', 'Width?'].map((question) => ({
      question,
      header: 'Style',
      options,
      multiSelect: false,
    }));
    band.model.script(ARCHITECT, [
      rawTool('AskUserQuestion', { questions }),
      say('@Engineer write it down.'),
      roomTool('get_changes'),
      roomTool('review', { verdict: 'approve', text: 'It is written down.' }),
      say('Noted.'),
    ]);
    band.model.script(ENGINEER, [
      writeFile('style.txt', 'tabs\n'),
      runCommand('echo line >> notes.txt'),
      runCommand('echo line >> notes.txt'),
      say('It is in notes.txt.'),
    ]);
    const window = await openWindow();
    const { keyboard } = window.page;
    await window.openBand();
    await window.send('Choose a style.');

    await window.card('Architect has questions').getByRole('radio').first().press('ArrowDown');
    await window.sidebar.getByLabel('Your own answer').last().fill('Three');
    await keyboard.press('Enter');

    await window.card('Engineer wants to change a file').waitFor();
    await window.tabTo('Deny…');
    await keyboard.press('Enter');
    await window.sidebar.locator('[aria-label=Reason]:focus').waitFor();
    await keyboard.type('Use notes.txt');
    await keyboard.press('Enter');

    await window.card('Engineer wants to run a command').waitFor();
    await window.tabTo('Always in this folder');
    await keyboard.press('Enter');

    await window.message('Architect', 'Noted.').waitFor();
    assert.match(
      band.model.requestsFrom(ARCHITECT)[1]!.latestInput,
      /"Indent\?"="Spaces".*"Width\?"="Three"/s,
    );
    assert.match(JSON.stringify(band.model.requestsFrom(ENGINEER).at(-1)!.body), /Use notes\.txt/);
    assert.equal(band.project.exists('style.txt'), false);
    assert.equal(band.project.read('notes.txt'), 'line\nline\n');
    const { rules } = await (await band.connect()).request(protocol.listRules, {});
    assert.equal(rules.length, 1);
  });

  it('shows, but cannot answer, an approval in a room that a terminal hosts', async () => {
    const { band, openWindow } = await startMachine();
    band.model.script(ENGINEER, [runCommand('touch made.txt')]);
    const terminal = await band.connect();
    await terminal.request(protocol.openHost, { kind: 'terminal', folder: band.project.path, trusted: true });
    await terminal.request(protocol.ensureTeam, {});
    await terminal.request(protocol.createRoom, { text: '@Engineer make a file.' });

    const window = await openWindow();
    await window.openBand();
    await window.sidebar.getByRole('button', { name: /make a file.*Needs you/ }).click();
    const card = window.card('Engineer wants to run a command');
    await card.getByText('Another window or terminal runs this room').waitFor();
    assert.equal(await card.getByRole('button').count(), 0);
  });

  it('offers Retry after a model error, and Start after Stop', async () => {
    const { band, openWindow } = await startMachine();
    const slow = hold(say('Too late.'));
    band.model.script(ARCHITECT, [fail(400, 'The model is unwell.'), slow, say('Here at last.')]);
    const window = await openWindow();
    await window.openBand();
    await window.send('Say something.');

    await window.sidebar.getByRole('alert').getByText('The model is unwell.').waitFor();
    await window.button('Retry').click();
    await slow.reached;
    await window.button('Stop the agents').click();
    await window.button('Start').click();
    await window.message('Architect', 'Here at last.').waitFor();
    assert.equal(await window.message('user', 'Say something.').count(), 1);
  });
});
