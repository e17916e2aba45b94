/** How the settings for coding tools reach agents and their sessions. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  editAgent,
  ensureTeam,
  getSettings,
  setSetting,
  startSession,
  stopSession,
} from '../../../server/protocol/index.ts';
import { say } from '../../rig/model/steps.ts';
import { architect, engineer, ENGINEER, harnesses, heardBy, openWindow, useTeams } from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';
import { toolPath } from '../../rig/tools.ts';

describe('the settings for coding tools', () => {
  const createTeam = useTeams();
  const valuesOf = async (client, key) =>
    Object.fromEntries(
      (await client.request(getSettings, { key })).settings
        .filter(({ value }) => value !== null)
        .map((setting) => [setting.key, setting.value]),
    );

  it("names the installed tools at the first launch only, and keeps the person's own entry", async () => {
    const band = await createTeam([]);
    const path = join(band.bandHome, 'settings.json');
    writeFileSync(
      path,
      '// Mine.\r\n{ "codingAgents": { "claude-code": { "command": "/opt/claude" } } }\r\n',
    );
    const client = await band.connect();
    assert.deepEqual(await valuesOf(client, 'codingAgents'), {
      'codingAgents.claude-code.command': '/opt/claude',
      'codingAgents.claude-code.maxTurns': 50,
      'codingAgents.codex.command': 'codex',
    });
    assert.match(readFileSync(path, 'utf8'), /^\/\/ Mine\.\r\n/);

    await client.request(setSetting, { key: 'codingAgents.codex.command', value: null });
    assert.deepEqual(await valuesOf(client, 'codingAgents.codex'), {});
  });

  it('gives the default tool to the first Architect, and to an agent that names none', async () => {
    const band = await createTeam([]);
    const refused = await band.run(['agent', 'add', 'Helper']);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /--harness.*defaultCodingAgent/);

    const client = await band.connect();
    await client.request(setSetting, { key: 'defaultCodingAgent', value: 'Oh My Pi' });
    await assert.rejects(client.request(ensureTeam, {}), /default coding tool is not ready. Oh My Pi is not/);

    await band.run(['config', 'set', 'defaultCodingAgent', 'Codex']);
    const { agents } = await client.request(ensureTeam, {});
    assert.deepEqual(
      agents.map(({ name, harness }) => `${name} on ${harness}`),
      ['Architect on codex', 'Engineer on claude-code'],
    );
    assert.match((await band.run(['agent', 'add', 'Helper'])).stdout, /engineer on Codex/);
  });

  it("runs the Claude Code at executablePath, in place of the command's", async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code' }], { tools: [] });
    band.model.script(ENGINEER, [say('Here.')]);
    const { client, start } = await openWindow(band);
    await client.request(setSetting, { key: 'codingAgents.claude-code.command', value: '/no/such/claude' });
    const value = toolPath('claude-code');
    await client.request(setSetting, { key: 'codingAgents.claude-code.executablePath', value });
    assert.equal((await (await start('Go.')).rest()).status, 'finished');
  });

  for (const harness of harnesses) {
    it(`lets an idle session give up its process, and resume as it was started (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness, prompt: 'Write in verse.' }]);
      const [first, second] =
        harness === 'codex' ? ['gpt-5.5', 'gpt-5.4'] : ['claude-sonnet-4-5', 'claude-haiku-4-5'];
      const pids: number[][] = [];
      band.model.respond(ENGINEER, () => (pids.push(sessionProcesses(band)), say('Done.')));
      const { client, start } = await openWindow(band);
      const key = `codingAgents.${harness}.model`;
      await client.request(setSetting, { key, value: first });
      await client.request(setSetting, { key: 'agents.releaseIdleSeconds', value: 0 });
      const room = await start('First.');
      await room.rest();
      assert.notDeepEqual(pids[0], []);
      for (const pid of pids[0]!) await untilGone(pid);

      await client.request(setSetting, { key, value: second });
      await client.request(editAgent, { agent: 'Engineer', change: { prompt: 'Write in prose.' } });
      await room.send('Second.');
      await room.rest();
      const target = { roomId: room.id, agent: 'Engineer' };
      await client.request(stopSession, target);
      await client.request(startSession, target);
      await room.send('Third.');
      await room.rest();

      const [, resumed, restarted] = band.model.requests;
      assert.deepEqual(heardBy(resumed!), ['Second.']);
      assert.match(resumed!.userTexts.join('\n'), /First\./);
      assert.deepEqual([resumed!.model, restarted!.model], [first, second]);
      assert.doesNotMatch(JSON.stringify(resumed!.body), /Write in prose/);
      assert.match(JSON.stringify(restarted!.body), /Write in prose/);
      assert.deepEqual(room.notices(), []);
    });
  }

  it('says nothing of a lost conversation when a session idles out before its first message', async () => {
    const band = await createTeam([architect, engineer]);
    band.model.respond('', () => say('Done.'));
    const { client, start } = await openWindow(band);
    await client.request(setSetting, { key: 'agents.releaseIdleSeconds', value: 0 });
    const room = await start('Go.');
    await room.rest();
    await client.request(startSession, { roomId: room.id, agent: 'Engineer' });
    await room.rest();
    for (const pid of sessionProcesses(band)) await untilGone(pid);
    await room.send('@Engineer go.');
    await room.rest();
    assert.equal(band.model.requestsFrom(ENGINEER).length, 1);
    assert.deepEqual(room.notices(), []);
  });
});
