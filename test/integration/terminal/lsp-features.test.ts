/** The standard LSP features, as an editor with no plugin meets them. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CancellationTokenSource, createMessageConnection } from 'vscode-jsonrpc/node';
import { deleteRoom, listApprovals, listRooms, serverStatus } from '../../../server/protocol/index.ts';
import { startLspEditor, type LspEditor } from '../../rig/lsp-editor.ts';
import { hold, rawTool, runCommand, say } from '../../rig/model/steps.ts';
import { startSharedHub } from '../../rig/shared-hub.ts';
import { ENGINEER, engineer, openWindow, useTeams, watchRoom } from '../../rig/team.ts';

const PLUGIN = { initializationOptions: { band: { plugin: true } } };
const titlesOf = (items: { title: string }[]) => items.map(({ title }) => title);
const at = (line: number, character: number) => ({ line, character });

describe('the standard LSP features', () => {
  const makeTeam = useTeams();

  async function runAction(editor: LspEditor, title: RegExp) {
    const { command } = (await editor.actions()).find((action) => title.test(action.title));
    return editor.run(command.command, ...command.arguments);
  }

  it("keep to LSP's order, error codes and exit codes, and are only for band lsp", async () => {
    const band = await makeTeam([], { tools: [] });
    const command = band.start(['lsp']);
    const connection = createMessageConnection(command.child.stdout, command.child.stdin);
    connection.listen();
    const ask = () => connection.sendRequest('workspace/executeCommand', { command: 'band.stop' });
    await assert.rejects(ask(), { code: -32002 });
    assert.deepEqual(await connection.sendRequest('room/list', {}), { rooms: [] });
    const greeting = { processId: null, rootUri: null, capabilities: {} };
    await connection.sendRequest('initialize', greeting);
    await assert.rejects(connection.sendRequest('initialize', greeting), { code: -32600 });
    await assert.rejects(ask(), /no folder to work in/);
    await assert.rejects(connection.sendRequest('textDocument/hover', {}), { code: -32601 });
    await assert.rejects(connection.sendRequest('textDocument/codeAction', {}), { code: -32602 });
    await connection.sendRequest('shutdown');
    await assert.rejects(ask(), { code: -32600 });
    await connection.sendNotification('exit');
    assert.equal((await command.finished).code, 0);

    const editor = await startLspEditor(band);
    await assert.rejects(editor.run('band.dance'), { code: -32602 });
    await assert.rejects(editor.run('band.ask', ' '), /Give the task as text/);
    await assert.rejects(editor.run('band.ask', 'Fix', 'it'), /No room has the id it/);
    await assert.rejects(editor.run('band.approve'), /No approval waits/);
    await assert.rejects(editor.run('band.openRoom'), /no room yet/);
    assert.deepEqual(editor.heard, []);
    await editor.connection.sendNotification('exit');
    assert.equal((await editor.command.finished).code, 1);

    const direct = await band.connect();
    const unknown = { ...serverStatus, method: 'workspace/executeCommand' };
    await assert.rejects(direct.request(unknown, {}), /Unhandled method/);
  });

  it('offer to ask about unsaved text and diagnostics, in the form that the editor takes', async () => {
    const band = await makeTeam([], { tools: [] });
    const editor = await startLspEditor(band);
    const textDocument = { uri: pathToFileURL(join(band.project.path, 'a b.js')).href };
    await editor.connection.sendNotification('textDocument/didOpen', {
      textDocument: {
        ...textDocument,
        languageId: 'javascript',
        version: 1,
        text: '// one\r\n"😀" + old;\r\n',
      },
    });
    await editor.connection.sendNotification('textDocument/didChange', {
      textDocument,
      contentChanges: [{ range: { start: at(1, 7), end: at(1, 10) }, text: '@fresh' }],
    });
    const range = { start: at(1, 7), end: at(1, 13) };
    const diagnostics = [{ range, message: 'Not defined', severity: 2, source: 'lint' }];
    const actions = await editor.actions({ textDocument, range, context: { diagnostics } });
    assert.deepEqual(
      actions.map(({ title, command }) => [title, command.arguments[0].split('\n\n')[1]]),
      [
        ['Band: Ask the team about this selection', '`a b.js:2`\n```javascript\n@fresh\n```\n'],
        [
          'Band: Ask the team about this diagnostic: Not defined',
          '`a b.js:2`\n```javascript\n"😀" + @fresh;\n```\nProblems:\n```text\n2:8 warning: Not defined (lint)\n```\n',
        ],
      ],
    );
    const count = async (only: string[]) =>
      (await editor.actions({ textDocument, range, context: { diagnostics, only } })).length;
    assert.deepEqual(
      [await count(['source.fixAll']), await count(['ban']), await count(['band'])],
      [0, 0, 2],
    );
    assert.deepEqual([await editor.actions(), editor.heard], [[], []]);

    const plain = await startLspEditor(band, { capabilities: {} });
    const [bare] = await plain.actions({ range: { start: at(0, 0), end: at(9, 0) } });
    assert.deepEqual([plain.capabilities.codeActionProvider, bare.command], [true, 'band.ask']);
    assert.match(bare.arguments[0], /# Project/);
  });

  it('work in the folder that the editor names, however it names it', async () => {
    const band = await makeTeam([], { tools: [], files: { 'a/one.md': '', 'b/two.md': '' } });
    const [a = '', b = ''] = ['a', 'b'].map((name) => join(band.project.path, name));
    fs.symlinkSync(a, join(band.root, 'link'));
    const folders = [a, b].map((path) => ({ name: '', uri: pathToFileURL(path).href }));
    const trusts = async (greeting: object) => {
      const editor = await startLspEditor(band, { rootUri: null, ...greeting });
      const textDocument = { uri: pathToFileURL(join(b, 'two.md')).href, text: '' };
      await editor.connection.sendNotification('textDocument/didOpen', { textDocument });
      return (await editor.run('band.trust')).folder;
    };
    const greetings = [{ rootPath: join(band.root, 'link') }, { workspaceFolders: folders }, {}];
    assert.deepEqual(await Promise.all(greetings.map(trusts)), [a, b, b]);

    fs.rmSync(a, { recursive: true });
    assert.equal((await band.run(['trust', '--revoke', 'a'])).stdout, `${a} is not trusted.\n`);
    assert.equal((await band.run(['trust', '--list'])).stdout, `${b}\n`);
    assert.equal((await band.run(['trust', 'a'])).code, 2);
  });

  it('move along at a sign-in with their unsaved text and trust, unless the client speaks for itself', async () => {
    const [band, hub] = await Promise.all([makeTeam([], { tools: [] }), startSharedHub()]);
    try {
      const [editor, own] = await Promise.all([startLspEditor(band), startLspEditor(band)]);
      const textDocument = { uri: 'untitled:1', text: 'unsaved' };
      await editor.connection.sendNotification('textDocument/didOpen', { textDocument });
      await editor.run('band.trust');
      await own.connection.sendRequest('server/watch', {});
      const { apiKey } = await hub.addUser('owner');
      assert.equal((await band.run(['login', hub.url, '--api-key', '-'], { input: apiKey })).code, 0);

      const [action] = await editor.actions({ textDocument, range: { start: at(0, 0), end: at(1, 0) } });
      assert.match(action.command.arguments[0], /unsaved/);
      assert.equal((await editor.connection.sendRequest<any>('host/openWorkspace', {})).trusted, true);
      const kindOf = async ({ connection }: LspEditor) =>
        (await connection.sendRequest<any>('account/get', {})).kind;
      assert.deepEqual([await kindOf(editor), await kindOf(own)], ['shared', 'local']);
    } finally {
      await hub.dispose();
    }
  });

  it('run a task from the question of trust to the transcript, and ask for each approval', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code' }]);
    const options = ['Red', 'Blue'].map((label) => ({ label, description: 'a colour' }));
    const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
    band.model.script(ENGINEER, [
      ...['one', 'two', 'three'].map((name) => runCommand(`touch ${name}`)),
      rawTool('AskUserQuestion', { questions }),
      ({ latestInput }) => say(/Blue/.test(latestInput) ? 'Blue it is.' : latestInput),
    ]);
    const editor = await startLspEditor(band);
    const watcher = await band.connect();

    const cancellation = new CancellationTokenSource();
    const params = { command: 'band.ask', arguments: ['Never mind'] };
    const cancelled = editor.connection.sendRequest('workspace/executeCommand', params, cancellation.token);
    const abandoned = await editor.prompt(/Trust/);
    cancellation.cancel();
    await assert.rejects(cancelled, { code: -32800 });
    await abandoned.cancelled;
    abandoned.answer('Trust');
    const declined = editor.run('band.ask', 'Never mind');
    (await editor.prompt(/Trust/)).answer('Cancel');
    await assert.rejects(declined, { data: { reason: 'untrusted-folder' } });
    assert.deepEqual(await watcher.request(listRooms, {}), { rooms: [] });

    const asked = editor.run('band.ask', 'Make three files');
    (await editor.prompt(/Trust/)).answer('Trust');
    const room = await watchRoom(watcher, (await asked).roomId);
    const first = await editor.prompt(/Engineer wants to run: touch one/);
    assert.deepEqual(titlesOf(first.params.actions), ['Allow once', 'Allow for session', 'Deny']);
    first.answer('Allow once');

    (await editor.prompt(/touch two/)).answer(null);
    await editor.message(/touch two · Answer with a code action/);
    assert.match(await editor.transcript(), /waits for your answer[^]*```sh\ntouch two\n```/);
    await assert.rejects(editor.run('band.deny', 'c0ffee'), /No approval has the id c0ffee/);
    await runAction(editor, /^Band: Deny · .*touch two/);

    const third = await editor.prompt(/touch three/);
    await band.run(['deny', (await room.approval('Run touch three')).id]);
    await third.cancelled;
    third.answer('Allow once');
    (await editor.prompt(/Which colour/)).answer('Blue: a colour');
    assert.equal(await editor.message(/Engineer: /), 'Band: Engineer: Blue it is.');
    assert.deepEqual(
      ['one', 'two', 'three'].map((name) => band.project.exists(name)),
      [true, false, false],
    );

    const { token } = (await editor.next('window/workDoneProgress/create')).params;
    await editor.next('$/progress', new RegExp(`${token}.*"begin","title":"Band: Make three files"`));
    await editor.next('$/progress', /Engineer waits for an answer/);
    await editor.next('$/progress', /"end","message":"Done"/);
    const path = fileURLToPath((await editor.next('window/showDocument')).params.uri);
    assert.match(
      fs.readFileSync(path, 'utf8'),
      /> Make three files[^]*- Denied: .*touch two[^]*> Blue it is\./,
    );
    assert.equal(fs.statSync(path).mode & 0o077, 0);

    band.model.respond(ENGINEER, () => say('Noted.'));
    assert.equal((await editor.run('band.ask', 'One more thing')).roomId, room.id);
    assert.notEqual((await editor.run('band.ask', 'Another matter', 'new')).roomId, room.id);
    await watcher.request(deleteRoom, { roomId: room.id });
    assert.ok(!fs.existsSync(path));
  });

  it('carry on when trust comes from elsewhere, and end their progress at shutdown', async () => {
    const band = await makeTeam([engineer]);
    band.model.script(ENGINEER, [hold(say('Never said.'))]);
    const editor = await startLspEditor(band);
    const asked = editor.run('band.ask', 'Work');
    const unanswered = await editor.prompt(/Trust/);
    await band.run(['trust']);
    await Promise.all([asked, unanswered.cancelled]);

    const { token } = (await editor.next('$/progress', /"begin"/)).params;
    await editor.connection.sendRequest('shutdown');
    assert.deepEqual(editor.heard.at(-1)?.params, { token, value: { kind: 'end' } });
  });

  it('serve an editor that can show nothing but messages, through a restart, a stop and a loss of trust', async () => {
    const band = await makeTeam([engineer]);
    const held = hold(say('Never said.'));
    band.model.script(ENGINEER, [runCommand('touch one'), held]);
    const start = () => startLspEditor(band, { capabilities: {} }, { prompts: false });
    const earlier = await start();
    await assert.rejects(earlier.run('band.ask', 'Work'), /band\.trust.*"band trust"/);
    await earlier.message(/not trusted/);
    await band.run(['trust']);
    const room = await watchRoom(await band.connect(), (await earlier.run('band.ask', 'Work')).roomId);
    await earlier.message(/Follow the room in .*\.md/);
    await earlier.message(/touch one · Answer with a code action, band\.approve or band\.deny/);
    earlier.command.end();
    await earlier.command.finished;

    const editor = await start();
    await editor.message(/touch one/);
    await editor.run('band.approve');
    await held.reached;
    assert.deepEqual(await editor.run('band.stop'), { stopped: [room.id] });
    const again = hold(say('Never said.'));
    band.model.script(ENGINEER, [again]);
    await editor.run('band.start');
    await again.reached;
    await band.run(['trust', '--revoke']);
    assert.equal((await (await band.connect()).request(serverStatus, {})).sessions, 0);
    await assert.rejects(editor.run('band.start'), /not trusted/);
    const methods = new Set([...earlier.heard, ...editor.heard].map(({ method }) => method));
    assert.deepEqual([...methods].sort(), ['window/showMessage', 'window/showMessageRequest']);
  });

  it("leave prompts to a plugin and to a client with its own window, and another window's approvals to it", async () => {
    const band = await makeTeam([engineer]);
    band.model.respond(ENGINEER, () => runCommand('touch one'));
    const folder = band.project.path;
    const [own, plugin, idle] = await Promise.all([
      startLspEditor(band),
      startLspEditor(band, PLUGIN),
      startLspEditor(band),
    ]);
    await own.connection.sendRequest('host/open', { kind: 'editor', folder, trusted: true });
    await own.connection.sendRequest('room/create', { text: 'Work' });
    const { approvalId } = (await own.next('host/alert')).params;
    assert.deepEqual([await idle.actions(), idle.heard, own.heard.length], [[], [], 1]);
    await assert.rejects(idle.run('band.approve'), { data: { reason: 'not-host' } });

    // An untrusted window must not stop what an editor with its own trust has left for its reload.
    own.command.end();
    await own.command.finished;
    const opened = await plugin.connection.sendRequest<any>('host/openWorkspace', {});
    assert.deepEqual(opened, { folder, trusted: false, trustedBy: null, hostId: opened.hostId });
    const reloaded = await openWindow(band);
    const { approvals } = await reloaded.client.request(listApprovals, {});
    assert.equal(approvals[0]?.id, approvalId);

    await band.run(['trust', band.root]);
    assert.deepEqual((await plugin.next('trust/changed')).params, {
      folder,
      trusted: true,
      trustedBy: band.root,
    });
    const { roomId } = await plugin.run('band.ask', 'More work');
    assert.deepEqual((await plugin.next('room/show')).params, { roomId });
    await plugin.next('host/alert', /approval/);
    assert.deepEqual(
      plugin.heard.filter(({ method }) => method.startsWith('window/show')),
      [],
    );
    const { token } = (await plugin.next('$/progress', /begin/)).params;
    await plugin.connection.sendNotification('window/workDoneProgress/cancel', { token });
    await plugin.next('$/progress', /"end"/);
  });
});
