/** Attachments through the editor protocol. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { stopRunningServer } from '../../client/sdk/index.ts';
import {
  downloadFile,
  limits,
  sendMessage,
  setSetting,
  uploadFile,
  uploadProgress,
} from '../../server/protocol/index.ts';
import { seedLongRoom } from '../rig/long-room.ts';
import { useTeams, watchRoom } from '../rig/team.ts';

describe('attachments', () => {
  const createTeam = useTeams();

  async function openRoom() {
    const band = await createTeam([]);
    const roomId = await seedLongRoom(band, 1);
    const client = await band.connect();
    return {
      band,
      client,
      roomId,
      at: (name: string) => join(band.root, name),
      upload: (path: string, name?: string) =>
        client.request(uploadFile, { roomId, path, name, uploadId: 'mine' }),
      save: (fileId: string, path: string) => client.request(downloadFile, { roomId, fileId, path }),
    };
  }

  it('uploads a file, sends it with no text, and saves a copy', async () => {
    const { client, roomId, at, upload, save } = await openRoom();
    fs.writeFileSync(at('größe.ts'), 'export {};\r\n');
    const file = await upload(at('größe.ts'));
    assert.deepEqual(file, { id: file.id, name: 'größe.ts', contentType: 'text/plain', bytes: 12 });
    assert.equal((await upload(at('größe.ts'), 'other.png')).name, 'other.png');

    await assert.rejects(client.request(sendMessage, { roomId, text: '' }), { reason: 'invalid-input' });
    await client.request(sendMessage, { roomId, text: '', attachmentIds: [file.id] });
    assert.deepEqual((await watchRoom(client, roomId)).messages().at(-1)!.attachments, [file]);
    fs.writeFileSync(at('copy'), 'older and longer', { mode: 0o600 });
    await save(file.id, at('copy'));
    assert.equal(fs.readFileSync(at('copy'), 'utf8'), 'export {};\r\n');
    if (process.platform !== 'win32') assert.equal(fs.statSync(at('copy')).mode & 0o777, 0o600);
  });

  it('carries 100 MB with progress, and refuses one byte more', async () => {
    const { client, at, upload, save } = await openRoom();
    const progress: { uploadId: string; sentBytes: number }[] = [];
    client.on(uploadProgress, (step) => progress.push(step));
    fs.writeFileSync(at('large'), '');
    fs.truncateSync(at('large'), limits.attachmentBytes + 1);
    await assert.rejects(upload(at('large')), {
      reason: 'too-large',
      message: /large is over the limit of 100 MB/,
    });
    assert.equal(progress.length, 0);

    fs.truncateSync(at('large'), limits.attachmentBytes);
    await save((await upload(at('large'))).id, at('copy'));
    assert.equal(fs.statSync(at('copy')).size, limits.attachmentBytes);
    assert.equal(progress[0]?.uploadId, 'mine');
    const sent = progress.map(({ sentBytes }) => sentBytes);
    assert.deepEqual(
      sent,
      [...new Set(sent)].sort((a, b) => a - b),
    );
  });

  it('reads and replaces regular files only, and says what is wrong with a path', async () => {
    const { band, at, upload, save } = await openRoom();
    const { id } = await upload(join(band.project.path, 'README.md'));
    const cases: [path: string, message: RegExp][] = [
      ['README.md', /absolute path/],
      [at('missing/file'), /Cannot \w+ .*missing.file: no such file or directory/],
      [band.project.path, /not a regular file/],
    ];
    if (process.platform !== 'win32') {
      execFileSync('mkfifo', [at('pipe')]);
      cases.push([at('pipe'), /not a regular file/]);
    }
    for (const [path, message] of cases) {
      await assert.rejects(upload(path), { reason: 'invalid-input', message });
      await assert.rejects(save(id, path), { reason: 'invalid-input', message });
    }
    await assert.rejects(save('../hub.db', at('copy')), { reason: 'not-found' });
  });

  it('offers files unless the setting says no, and starts whatever the settings file holds', async () => {
    const band = await createTeam([]);
    const restart = async () => {
      await stopRunningServer({ home: band.bandHome, environment: band.environment });
      return (await band.connect()).features.includes('files');
    };
    const client = await band.connect();
    assert.ok(client.features.includes('files'));
    await client.request(setSetting, { key: 'hub.fileTransfer', value: false });
    assert.equal(await restart(), false);
    fs.writeFileSync(join(band.bandHome, 'settings.json'), '{ not JSON');
    assert.equal(await restart(), true);
  });
});
