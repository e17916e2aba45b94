/** What `CodingAgent` promises about the permission steps, checked against each real coding tool. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { editFile, readFile, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { blocksOf, describeContract, marker, ofType, outcomeOf } from './bench.ts';

describeContract('permissions', (type, open) => {
  it('ask: shows an edit as a diff and a command as typed, and reads unasked', async () => {
    const bench = await open({ files: { 'sum.js': 'function sum(a, b) {\n  return a - b;\n}\n' } });
    const events = await bench.turn(bench.agent(), [
      readFile('sum.js'),
      editFile('sum.js', 'a - b', 'a + b'),
      writeFile('docs/new.md', 'New\n'),
      runCommand('node -p "6 * 7" > answer.txt'),
      say('Done.'),
    ]);

    const [edit, add, command] = bench.asked;
    assert.ok(edit?.kind === 'edit' && add?.kind === 'edit' && command?.kind === 'command');
    assert.equal(bench.asked.length, 3);
    assert.deepEqual(
      [...edit.changes, ...add.changes].map(({ path, change }) => [path, change]),
      [
        [join(bench.project.path, 'sum.js'), 'update'],
        [join(bench.project.path, 'docs/new.md'), 'add'],
      ],
    );
    assert.match(
      edit.changes[0]!.diff,
      /^@@ .*\n function sum.*\n- {2}return a - b;\n\+ {2}return a \+ b;\n/,
    );
    assert.match(add.changes[0]!.diff, /^@@ .*\n\+New\n?$/);
    assert.equal(command.command, 'node -p "6 * 7" > answer.txt');
    assert.match(bench.project.read('sum.js'), /a \+ b/);
    assert.equal(bench.project.read('docs/new.md'), 'New\n');
    assert.equal(bench.project.read('answer.txt'), '42\n');
    assert.deepEqual(blocksOf(events), ['Done.']);
    const uses = ofType(events, 'tool-use').map(({ kind, summary }) => `${kind} ${summary}`);
    assert.ok(uses.includes('edit sum.js') && uses.includes(`command ${command.command}`), uses.join('\n'));
  });

  it('ask: a denial changes nothing, and the model hears the reason', async () => {
    const bench = await open();
    const agent = bench.agent({ approve: async () => ({ allow: false, reason: 'Keep the title.' }) });
    bench.model.respond(marker, () => say('Understood.'));
    const events = await bench.turn(agent, [
      editFile('README.md', 'Project', 'Other'),
      runCommand('touch made'),
    ]);
    assert.equal(outcomeOf(events), 'completed');
    assert.equal(bench.asked.length, 2);
    assert.equal(bench.project.git('status', '--porcelain'), '');
    assert.match(JSON.stringify(bench.model.requests.at(-1)!.body), /Keep the title\./);
  });

  it('ask: aborting withdraws a waiting approval, and a late yes changes nothing', async () => {
    const bench = await open();
    let withdrawn: Promise<unknown> | undefined;
    const agent = bench.agent({
      async approve(_request, signal) {
        withdrawn = once(signal, 'abort');
        await Promise.all([withdrawn, agent.abort()]);
        return { allow: true };
      },
    });
    assert.equal(outcomeOf(await bench.turn(agent, [runCommand('touch made')])), 'aborted');
    assert.ok(await withdrawn);
    await bench.turn(agent, [say('Back.')]);
    assert.equal(bench.project.exists('made'), false);
  });

  it('read-only: reads, but neither writes, runs nor asks', async () => {
    const bench = await open();
    const events = await bench.turn(bench.agent({ permission: 'read-only' }), [
      readFile('README.md'),
      editFile('README.md', 'Project', 'Other'),
      writeFile('new.txt', 'New\n'),
      runCommand('touch made'),
      runCommand('touch escalated', { escalate: true }),
      say('Refused.'),
    ]);
    assert.equal(outcomeOf(events), 'completed');
    assert.match(bench.model.requests[1]!.latestInput, /# Project/);
    assert.deepEqual(bench.asked, []);
    assert.equal(bench.project.git('status', '--porcelain'), '');
  });

  it('edit: edits in the folder pass; commands, guarded paths and edits outside ask', async () => {
    const bench = await open();
    const outside = join(bench.root, 'outside.txt');
    const agent = bench.agent({
      permission: 'edit',
      approve: async () => ({ allow: false, reason: 'No.' }),
    });
    bench.model.respond(marker, () => say('Done.'));
    await bench.turn(agent, [
      writeFile('source/new.txt', 'New\n'),
      writeFile('.vscode/tasks.json', '{}\n'),
      writeFile(outside, 'Outside\n'),
      runCommand('touch made'),
    ]);
    assert.deepEqual(
      bench.asked.map((request) => (request.kind === 'edit' ? request.changes[0]!.path : request.kind)),
      [join(bench.project.path, '.vscode/tasks.json'), outside, 'command'],
    );
    assert.equal(bench.project.git('status', '--porcelain'), '?? source/');
    assert.equal(existsSync(outside), false);
  });

  it("full: nothing asks, commands carry BAND_SESSION, and the tool's settings stay as they were", async () => {
    const bench = await open();
    const settings = () =>
      [
        '.codex/config.toml',
        '.claude/settings.json',
        '.copilot/settings.json',
        '.copilot/permissions-config.json',
        '.omp/agent/config.yml',
        '.config/opencode/opencode.json',
      ]
        .map((file) => join(bench.home, file))
        .map((path) => existsSync(path) && readFileSync(path, 'utf8'));
    const before = settings();
    const agent = bench.agent({ permission: 'full' });
    await bench.turn(agent, [
      writeFile(join(bench.root, 'outside.txt'), 'Outside\n'),
      runCommand('node -p process.env.BAND_SESSION > session.txt'),
      say('Done.'),
    ]);
    await agent.close();

    assert.deepEqual(bench.asked, []);
    assert.equal(bench.project.read('../outside.txt'), 'Outside\n');
    assert.match(bench.project.read('session.txt'), /^[\da-f-]{36}\n$/);
    assert.equal(bench.project.git('status', '--porcelain', '--ignored'), '?? session.txt');
    assert.deepEqual(settings(), before);
  });
});
