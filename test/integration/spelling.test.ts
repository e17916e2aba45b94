/** Spelling through the protocol, with the real helper, addon and English dictionary. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BandClient } from '../../client/sdk/index.ts';
import * as protocol from '../../server/protocol/index.ts';
import type { Band } from '../rig/band.ts';
import { useSpellChecker } from '../rig/prerequisite.ts';
import { useTeams } from '../rig/team.ts';
import { untilGone } from '../rig/tool-processes.ts';

async function helpersOf(band: Band): Promise<number[]> {
  const server = await band.serverPid();
  const children = readFileSync(`/proc/${server}/task/${server}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.map(Number).filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('spelling-helper');
    } catch {
      return false;
    }
  });
}

async function wrongIn(client: BandClient, text: string, composerId?: string): Promise<string[]> {
  const { misspellings } = await client.request(protocol.checkSpelling, { text, composerId });
  return misspellings.map(({ word }) => word);
}

describe('spelling through the protocol', () => {
  useSpellChecker();
  const createTeam = useTeams();

  it('checks and suggests with one helper, which ends with the last composer or the server', async () => {
    const band = await createTeam([]);
    const [client, other] = [await band.connect(), await band.connect()];
    assert.deepEqual(await helpersOf(band), []);
    const text = '👩🏽‍💻 It doesn’t wrk,\r\nпривет `wrld` wrld';
    assert.deepEqual(await client.request(protocol.checkSpelling, { text }), {
      misspellings: [
        { start: 19, length: 3, word: 'wrk' },
        { start: 39, length: 4, word: 'wrld' },
      ],
    });
    const suggest = async (word: string) =>
      (await other.request(protocol.suggestSpelling, { word })).suggestions;
    assert.ok((await suggest('wrld')).includes('world'));
    assert.ok((await suggest('dosn’t')).includes('doesn’t'));
    for (const word of ['', 'a\0b', 'x'.repeat(5000)]) assert.deepEqual(await suggest(word), []);

    const helpers = await helpersOf(band);
    assert.equal(helpers.length, 1);
    await wrongIn(other, 'wrld', 'second');
    await client.request(protocol.closeSpelling, {});
    await other.request(protocol.closeSpelling, { composerId: 'second' });
    assert.deepEqual(await helpersOf(band), helpers);
    other.close();
    await untilGone(helpers[0]!);

    await wrongIn(client, 'wrld');
    const [second] = await helpersOf(band);
    await client.request(protocol.closeSpelling, {});
    await untilGone(second!);

    await wrongIn(client, 'wrld');
    const [third] = await helpersOf(band);
    await band.killServer();
    await untilGone(third!);
  });

  it('outlives a killed helper, follows the setting, and keeps no word', async () => {
    const band = await createTeam([]);
    const client = await band.connect();
    const nextToggle = () => new Promise((resolve) => client.on(protocol.spellingChanged, resolve));
    for (let kills = 0; kills < 4; kills++) {
      assert.deepEqual(await wrongIn(client, 'a zqxsecret word'), ['zqxsecret']);
      process.kill((await helpersOf(band))[0]!, 'SIGKILL');
    }
    await wrongIn(client, 'zqxsecret');
    const [helper] = await helpersOf(band);

    const off = nextToggle();
    await client.request(protocol.setSetting, { key: 'spelling.typoDetection', value: false });
    assert.deepEqual(await off, { enabled: false });
    await untilGone(helper!);
    assert.deepEqual(await wrongIn(client, 'zqxsecret'), []);
    assert.deepEqual(await client.request(protocol.suggestSpelling, { word: 'wrld' }), { suggestions: [] });
    assert.deepEqual(await helpersOf(band), []);

    const on = nextToggle();
    writeFileSync(join(band.bandHome, 'settings.json'), '{}');
    assert.deepEqual(await on, { enabled: true });
    assert.deepEqual(await wrongIn(client, 'zqxsecret'), ['zqxsecret']);

    assert.match(
      readFileSync(join(band.bandHome, protocol.SERVER_LOG_PATH), 'utf8'),
      /helper ended with SIGKILL/,
    );
    const files = [band.home, band.bandHome]
      .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    assert.deepEqual(
      files.filter((path) => readFileSync(path).includes('zqxsecret')),
      [],
    );
  });
});
