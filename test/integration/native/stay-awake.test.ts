/** Staying awake on Linux: the real server and systemd-inhibit, on a private bus with a stand-in for logind. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAgent, SERVER_LOG_PATH, setSetting } from '../../../server/protocol/index.ts';
import { type Band, createBand } from '../../rig/band.ts';
import { say } from '../../rig/model/steps.ts';
import { requireProgram } from '../../rig/prerequisite.ts';
import { startSharedHub } from '../../rig/shared-hub.ts';
import { engineer, ENGINEER, openWindow } from '../../rig/team.ts';
import { doubles, useScratch } from './programs.ts';

const KEY = 'agents.preventIdleSleep';
const TAKEN = 'taken idle block by Band: Band agents are running.';

describe('staying awake', () => {
  const scratch = useScratch();
  let band: Band;
  before(function () {
    for (const name of ['systemd-inhibit', 'dbus-daemon', '/usr/bin/python3'])
      requireProgram(this, {
        names: [name],
        install: 'Install systemd, dbus-daemon, python3-dbus and python3-gi.',
      });
  });
  afterEach(() => band?.dispose());

  async function openOnBus(address: string) {
    band = await createBand({ tools: ['codex'] });
    band.environment.DBUS_SYSTEM_BUS_ADDRESS = address;
    band.model.script(ENGINEER, [say('One.'), say('Two.'), say('Three.'), say('Four.')]);
    const window = await openWindow(band);
    await window.client.request(addAgent, engineer);
    await window.client.request(setSetting, { key: KEY, value: true });
    return window;
  }
  const doctor = async () => {
    const { code, events } = await band.run(['doctor', '--json']);
    assert.equal(code, 0);
    return events.find(({ name }) => name === 'staying awake');
  };

  it('lasts from the first session to the last, follows the setting, and ends with Sign Out or a killed server', async () => {
    const address = `unix:path=${join(scratch.folder, 'bus')}`;
    await scratch.start('dbus-daemon', [
      '--session',
      '--nofork',
      '--print-address',
      `--address=${address}`,
    ])();
    const logind = scratch.start('/usr/bin/python3', [join(doubles, 'logind.py'), address]);
    assert.equal(await logind(), 'ready');
    const { client, start } = await openOnBus(address);

    const first = await start('Go.');
    assert.equal(await logind(), TAKEN);
    const second = await start('Go too.');
    await Promise.all([first.rest(), second.rest()]);
    await band.run(['stop', first.id]);
    // Doctor's own brief hold shows that nothing was taken or let go before it.
    assert.equal((await doctor())?.state, 'on');
    assert.deepEqual([await logind(), await logind()], [TAKEN, 'released']);

    await client.request(setSetting, { key: KEY, value: false });
    assert.equal(await logind(), 'released');
    writeFileSync(join(band.bandHome, 'settings.json'), '{ "agents": { "preventIdleSleep": true } }');
    assert.equal(await logind(), TAKEN);
    await band.run(['stop', second.id]);
    assert.equal(await logind(), 'released');

    const hub = await startSharedHub();
    try {
      await band.run(['login', hub.url, '--api-key', '-'], { input: (await hub.addUser('owner')).apiKey });
      const signedIn = await openWindow(band);
      await signedIn.client.request(addAgent, engineer);
      await (await signedIn.start('Go on the hub.')).rest();
      assert.equal(await logind(), TAKEN);
      await band.run(['logout']);
      assert.equal(await logind(), 'released');
    } finally {
      await hub.dispose();
    }

    const third = await start('Once more.');
    assert.equal(await logind(), TAKEN);
    await third.rest();
    await band.killServer();
    assert.equal(await logind(), 'released');
  });

  it('logs a failure once, and the agents work on', async () => {
    const { start } = await openOnBus(`unix:path=${join(scratch.folder, 'no-bus')}`);
    for (const answer of ['One.', 'Two.']) {
      const room = await start('Go.');
      await room.until(() => room.messages().some(({ text }) => text === answer));
      await band.run(['stop', room.id]);
    }
    const check = await doctor();
    assert.deepEqual([check?.ok, check?.state], [true, 'off']);
    assert.match(check?.detail, /Failed to connect.*needs a running logind/);
    const log = readFileSync(join(band.bandHome, SERVER_LOG_PATH), 'utf8');
    assert.equal(log.match(/Cannot keep the machine awake/g)?.length, 1);
  });
});
