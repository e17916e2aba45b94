/** Staging and thumbnails against a real server. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import MarkdownIt from 'markdown-it';
import { safeFileName, type ServerRequest, Staging, Thumbnails } from '../../client/sdk/staging/index.ts';
import { downloadFile, limits, uploadFile, uploadProgress } from '../../server/protocol/index.ts';
import { say } from '../rig/model/steps.ts';
import { ENGINEER, engineer, openWindow, useTeams } from '../rig/team.ts';

const PNG_START = Buffer.from('89504e470d0a1a0a', 'hex');

describe('staging', () => {
  const createTeam = useTeams();

  async function setUp({ takesUploads = true } = {}) {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('Ready.')]);
    const window = await openWindow(band);
    const roomId = (await window.start('Hello')).id;
    const connection = { client: window.client };
    const request: ServerRequest = (type, params) => connection.client.request(type, params);
    const folder = join(band.root, 'storage');
    const changes = new EventEmitter();
    const staging = new Staging({
      folder,
      request,
      takesUploads: () => takesUploads,
      onChange: ({ files }) => changes.emit('change', files),
    });
    window.client.on(uploadProgress, (progress) => staging.progress(progress));
    const write = (name: string, content: string | Buffer = name) => {
      fs.writeFileSync(join(band.home, name), content);
      return join(band.home, name);
    };
    const settled = async () => {
      while (staging.list(roomId).some((file) => !file.attachment && !file.problem))
        await once(changes, 'change');
      return staging.list(roomId);
    };
    const copies = () => fs.readdirSync(join(folder, 'staged'));
    return { band, roomId, connection, request, folder, staging, changes, write, settled, copies };
  }

  it('uploads what the limits admit, with progress, and names each file that they keep out', async () => {
    const { band, roomId, staging, changes, write, settled, copies } = await setUp();
    const huge = write('huge.bin');
    fs.truncateSync(huge, limits.attachmentBytes + 1);
    let sawProgress = false;
    changes.on('change', ([first]) => (sawProgress ||= first.sentBytes > 0 && !first.attachment));
    const small = Array.from({ length: 10 }, (_, index) => write(`${index}.txt`));
    const paths = [band.home, join(band.home, 'gone'), huge, write('large.bin', Buffer.alloc(5e6)), ...small];

    const { links, problems } = await staging.pick(roomId, paths);
    assert.deepEqual(links, []);
    assert.match(
      problems.join('\n'),
      /^home is not a file.*\ngone could not be read.*\nhuge.bin .* 100 MB.\n9.txt .* 10 files in a message.$/,
    );
    assert.deepEqual(
      (await settled()).map(({ attachment }) => attachment?.name),
      paths.slice(3, 13).map((path) => basename(path)),
    );
    assert.deepEqual([sawProgress, copies(), staging.list('another room')], [true, [], []]);
  });

  it('restores finished uploads in order in a later window, until they are unstaged', async () => {
    const { roomId, request, folder, staging, write, settled } = await setUp();
    const reopen = () => new Staging({ folder, request, takesUploads: () => true, onChange() {} });
    await staging.pick(roomId, [write('large.bin', Buffer.alloc(2e6)), write('b.txt'), write('a.txt')]);
    const files = await settled();
    await staging.dispose();

    const [second, third] = [reopen(), reopen()];
    assert.deepEqual([second.restore(roomId), third.restore(roomId)], [files, files]);
    await second.unstage(roomId, [files[0]!.id]);
    assert.deepEqual([third.restore(roomId), third.restore('another room')], [files.slice(1), []]);
  });

  it('retries a failed upload from its own copy, and deletes the copy of one that is removed', async () => {
    const { band, roomId, connection, request, staging, write, settled, copies } = await setUp();
    const other = await band.connect();
    connection.client.close();
    await staging.pick(roomId, [write('kept.txt', 'as picked'), write('removed.txt')]);
    const [kept, removed] = await settled();
    assert.match(kept!.problem!, /connection .* was lost/);

    await staging.unstage(roomId, [removed!.id]);
    assert.deepEqual(copies(), [kept!.id]);
    write('kept.txt', 'changed since');
    connection.client = other;
    staging.retry(roomId, kept!.id);
    const [retried] = await settled();
    const path = join(band.home, 'saved');
    await request(downloadFile, { roomId, fileId: retried!.attachment!.id, path });
    assert.equal(fs.readFileSync(path, 'utf8'), 'as picked');
  });

  it('links to at most 8 lasting copies where the hub takes no uploads', async () => {
    const { roomId, staging, write } = await setUp({ takesUploads: false });
    const name = 'a [draft](b) #1 &amp; `é`.txt';
    const { links, problems } = await staging.pick(roomId, Array(9).fill(write(name, 'content')));
    await staging.dispose();
    assert.deepEqual([new Set(links).size, staging.list(roomId)], [8, []]);
    assert.match(problems.join(), /8 files at a time/);

    const markdown = Object.assign(new MarkdownIt(), { validateLink: () => true });
    const [opening, label] = markdown.parseInline(links[0]!, {})[0]!.children!;
    assert.match(links[0]!, /\]\(<file:\/\/\S+>\)$/);
    assert.equal(label!.content, name);
    assert.equal(fs.readFileSync(fileURLToPath(String(opening!.attrGet('href'))), 'utf8'), 'content');
  });

  it('makes thumbnails of raster images only, and forgets the one shown longest ago', async () => {
    const { roomId, request, folder, write } = await setUp();
    const thumbnails = new Thumbnails({ folder, request, cacheBytes: 250 });
    const upload = (name: string, content: string | Buffer) =>
      request(uploadFile, { roomId, path: write(name, content), uploadId: name });
    const svg = '<svg xmlns="http://www.w3.org/2000/svg"/>';
    assert.equal(await thumbnails.get(roomId, await upload('drawing.svg', svg)), null);
    const disguised = { ...(await upload('disguised.png', svg)), contentType: 'image/png' };
    assert.equal(await thumbnails.get(roomId, disguised), null);

    const show = async (name: string) =>
      (await thumbnails.get(roomId, await upload(name, Buffer.concat([PNG_START], 100))))!;
    const [first, second] = [await show('first.jpg'), await show('second.png')];
    assert.equal(first.contentType, 'image/png');
    fs.utimesSync(second.path, 0, 0);
    const third = await show('third.png');
    assert.deepEqual(fs.readdirSync(folder).sort(), [basename(first.path), basename(third.path)].sort());
  });

  it('makes any name one safe path segment', () => {
    assert.deepEqual(
      ['../../key', '..', 'C:\\a\nb', 'CON.txt', 'né.txt', `${'é'.repeat(300)}.png`].map(safeFileName),
      ['.._.._key', 'file', 'C__a_b', '_CON.txt', 'né.txt', `${'é'.repeat(98)}.png`],
    );
  });
});
