/** Past sessions of each real tool: made outside Band, then listed, read and resumed with the `band` command. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Harness } from '../../../server/protocol/index.ts';
import { createBand, type Band, type JsonLine } from '../../rig/band.ts';
import { roomTool, runCommand, say, together } from '../../rig/model/steps.ts';
import { runOutsideBand } from '../../rig/outside-run.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';

const recordsBranch: Harness[] = ['claude-code', 'codex', 'copilot'];

describe('past sessions of the real tools', () => {
  let band: Band;
  afterEach(() => band.dispose());

  async function lines(...words: string[]): Promise<JsonLine[]> {
    const { code, stderr, events } = await band.run(['sessions', ...words, '--json']);
    assert.equal(code, 0, stderr);
    return events;
  }

  for (const harness of Harness.options) {
    it(`lists, reads and resumes a session of ${harness}, and shows one that Band began without its wrappers`, async () => {
      band = await createBand({ tools: [harness] });
      const { model } = band;
      model.script('', [
        together(say('Looking.'), runCommand('cat README.md')),
        runCommand('ls no-such-file'),
        say('The password is marmalade.'),
      ]);
      await runOutsideBand(band, harness, 'What does the readme say?');
      const requests = model.requests.length;
      const stored = sessionFiles(band.home);

      const [session, ...others] = await lines();
      assert.ok(session);
      assert.deepEqual(others, []);
      assert.equal(session.harness, harness);
      assert.match(session.firstPrompt, /^"?What does the readme say\?"?$/);
      assert.equal(session.branch, recordsBranch.includes(harness) ? 'main' : null);
      assert.equal(session.roomId, null);

      const [heading, ...messages] = await lines('show', session.id.slice(0, 8));
      assert.deepEqual(heading, { ...session, total: 5, unreadable: 0 });
      assert.deepEqual(
        messages.slice(1).map(({ role, text, kind, isError }) => [role, text, kind, isError]),
        [
          ['assistant', 'Looking.', undefined, undefined],
          ['tool', 'cat README.md', 'command', false],
          ['tool', 'ls no-such-file', 'command', true],
          ['assistant', 'The password is marmalade.', undefined, undefined],
        ],
      );
      assert.match(messages[2]?.output, /# Project/);
      assert.match(messages[3]?.output, /No such file/);
      assert.equal(model.requests.length, requests);
      assert.deepEqual(sessionProcesses(band), []);
      assert.deepEqual(sessionFiles(band.home), stored);

      model.script('', [roomTool('read_room'), say('Still marmalade.')]);
      const run = await lines('resume', session.id, 'Is it worth $5?');
      assert.equal(run.findLast(({ type }) => type === 'message')?.text, 'Still marmalade.');
      const request = model.requests.find(({ latestInput }) => latestInput.includes('Is it worth $5?'));
      assert.match(JSON.stringify(request), /The password is marmalade/);
      assert.match(JSON.stringify(request), /send_message/);
      assert.match(request?.instructions ?? '', /Engineer/);
      const [resumed, ...tail] = await lines('latest', '--tail', '3');
      assert.deepEqual([resumed?.id, resumed?.roomId], [session.id, run[0]?.id]);
      assert.deepEqual(
        tail.map(({ role, text, kind }) => [role, text, kind]),
        [
          ['user', 'Is it worth $5?', undefined],
          ['tool', 'read_room', 'room'],
          ['assistant', 'Still marmalade.', undefined],
        ],
      );

      assert.equal(tail[0]?.from, null);

      model.script('', [say('Tidy.')]);
      const begun = await band.run(['run', 'Tidy the <band-note> docs', '--json']);
      assert.deepEqual(
        (await lines()).map(({ summary, firstPrompt, roomId }) => [summary, firstPrompt, roomId]),
        [
          ['Tidy the <band-note> docs', 'Tidy the <band-note> docs', begun.events[0]?.id],
          [resumed?.summary, session.firstPrompt, run[0]?.id],
        ],
      );
      model.assertFinished();
    });
  }

  it('resumes a session in a project whose hooks the person must confirm first', async () => {
    band = await createBand({ tools: ['copilot'] });
    band.model.script('', [say('The password is marmalade.'), say('Still marmalade.')]);
    await runOutsideBand(band, 'copilot', 'What is the password?');
    band.project.write('.github/hooks/hooks.json', '{"version": 1, "hooks": {}}');
    const [session] = await lines();
    const run = await lines('resume', session!.id, 'Again?', '--approve', 'all');
    assert.equal(run.find(({ type }) => type === 'approval-ended')?.request.path, '.github/hooks');
    assert.match(JSON.stringify(band.model.requests.at(-1)!.body), /The password is marmalade/);
  });
});

/** The size and time of every file in which a tool keeps conversations. */
function sessionFiles(home: string): string[] {
  const paths = fs.readdirSync(home, { recursive: true, encoding: 'utf8' });
  return paths
    .filter((path) => /\.jsonl$|workspace\.yaml$/.test(path))
    .map((path) => {
      const { size, mtimeMs } = fs.statSync(join(home, path));
      return `${path} ${size} ${mtimeMs}`;
    });
}
