/** Choosing checks, with the real command and server. */
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createRoom, findTeam, getChecks, setChecks } from '../../../server/protocol/index.ts';
import { readProjectCommands } from '../../../server/team/checks/project-commands.ts';
import { runCommand, say } from '../../rig/model/steps.ts';
import { ENGINEER, engineer, longCommand, openWindow, useTeams, watchRoom } from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';

const FILE = '.band/team.yaml';

describe('the choice of checks', () => {
  const createTeam = useTeams();

  it('goes from a suggestion to the team file, outlasts its rewrites, and gives way to the room', async () => {
    const roster = '## Members\n| Name | Role |\n|---|---|\n| Builder | Backend Dev |';
    const files = { 'package.json': '{"scripts":{"test":"node --test"}}', '.squad/team.md': roster };
    const band = await createTeam([engineer], { files, tools: ['codex'] });
    const { client } = await openWindow(band);
    const folder = band.project.path;
    const suggestions = [{ command: 'npm test', foundIn: 'package.json' }];
    assert.deepEqual(await client.request(getChecks, { folder }), {
      commands: [],
      source: 'none',
      suggestions,
    });
    await assert.rejects(client.request(getChecks, {}), /either a roomId or a folder/);
    assert.match((await band.run(['team', 'init'])).stdout, /Its checks are a guess .*npm test/);
    assert.deepEqual((await readProjectCommands(folder)).checks, ['npm test']);

    const commands = 'checks: ["! grep a: b", true]\nsetup: npm ci\n';
    const kept = { checks: ['! grep a: b', 'true'], setup: 'npm ci', directory: '' };
    for (const [text, words] of [
      [commands, 'team init'],
      [commands, 'team import'],
      [`${commands}members: [broken]`, 'team import --replace'],
    ] as const) {
      band.project.write(FILE, text);
      const { code, stderr } = await band.run(words.split(' '));
      assert.equal(code, 0, stderr);
      assert.deepEqual(await readProjectCommands(folder), kept, words);
    }
    assert.equal((await readProjectCommands(join(folder, '.squad'))).directory, '..');

    rmSync(join(folder, '.squad'), { recursive: true });
    band.project.write(FILE, 'version: 1\nchecks: make');
    assert.deepEqual(await client.request(findTeam, { folder }), { team: null });
    band.model.script(ENGINEER, [say('Hello.')]);
    const { room } = await client.request(createRoom, { text: 'Hello.', checks: ['true'] });
    const roomId = room.id;
    assert.equal((await (await watchRoom(client, roomId)).rest()).status, 'finished');
    assert.deepEqual(await client.request(getChecks, { roomId }), {
      commands: ['true'],
      source: 'room',
      suggestions,
    });
    const untrusted = await openWindow(band, { trusted: false });
    await assert.rejects(untrusted.client.request(setChecks, { roomId, commands: ['ls'] }), /trusted folder/);
    assert.deepEqual((await client.request(setChecks, { roomId, commands: null })).commands, ['make']);
    band.project.write(FILE, 'checks: [');
    assert.match((await client.request(getChecks, { roomId })).problem!, /line 1: This is not valid YAML/);
  });

  it('is offered by a first run, and then runs with no secrets and within its time limit', async () => {
    const files = { 'package.json': '{"scripts":{"test":"node --test"}}' };
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }], { files });
    band.model.script(ENGINEER, [runCommand('touch a'), say('Done.'), runCommand('touch b'), say('Done.')]);
    const first = await band.run(['run', 'Work.']);
    assert.equal(first.code, 0, first.stderr);
    assert.match(first.stdout, /no checks[^]*--check "npm test"/);

    await band.run(['config', 'set', 'checks.timeLimitSeconds', '2']);
    band.model.script(ENGINEER, [say('It is a watcher.')]);
    const environment = { BAND_API_KEY: 'secret', BAND_HUB_DATABASE: 'secret', OWN: 'kept' };
    const watcher = 'echo "[$BAND_API_KEY$BAND_HUB_DATABASE $OWN $CI]"; tail -f /dev/null';
    const second = await band.run(['run', 'More.', '--check', watcher], { environment });
    assert.equal(second.code, 3, second.stderr);
    assert.match(second.stdout, /ran out of time[^]*\[ kept true\][^]*checks\.timeLimitSeconds/);
    band.model.assertFinished();
  });

  it('is kept by a server that is killed in mid-check, of which nothing outlasts the next start', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    const stubborn = longCommand(band);
    const checks = [`tail -f /dev/null & echo $! > ../watcher; ${stubborn.text}`, 'true'];
    band.model.script(ENGINEER, [runCommand('echo a > a.txt'), say('Done.')]);
    const { id } = await (await openWindow(band)).start('Work.', { checks });
    await stubborn.started();
    await band.killServer();
    await untilGone(Number(band.project.read('../watcher')));

    const client = await band.connect();
    assert.deepEqual(sessionProcesses(band), []);
    const entry = (await watchRoom(client, id)).view.entries.find((each) => each.type === 'checks');
    assert.deepEqual(
      [entry?.state, entry?.results.map(({ state }) => state)],
      ['stopped', ['stopped', 'skipped']],
    );
    assert.deepEqual((await client.request(getChecks, { roomId: id })).commands, checks);
  });
});
