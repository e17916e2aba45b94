/** How the ACP adapter reads a project's folders and the person's rules, for the cases that need no real tool. */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inEmptyFolder } from '../../server/harness/acp/empty-folder.ts';
import { digestOfFolder } from '../../server/harness/acp/folder-digest.ts';
import { pluginSource } from '../../server/harness/acp/opencode/plugin.ts';
import { foldersUpToRepository, projectFolders } from '../../server/harness/acp/project-folders.ts';

describe("a project's folders", () => {
  let root: string;
  beforeEach(() => (root = realpathSync(mkdtempSync(join(tmpdir(), 'band-folders-')))));
  afterEach(() => rmSync(root, { recursive: true }));
  function put(file: string, content: string | Buffer = ''): void {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content);
  }

  it("reach up to a real repository, and leave out the person's home", async () => {
    const home = join(root, 'home');
    const folder = join(home, 'plain', 'inner');
    const found = () => projectFolders({ folder, environment: { HOME: home, USERPROFILE: home } });
    mkdirSync(join(folder, '.git'), { recursive: true });
    assert.deepEqual(found().slice(0, 4), [folder, dirname(folder), root, dirname(root)]);
    put('home/plain/.git/HEAD');
    assert.deepEqual(found(), [folder, dirname(folder)]);
    await inEmptyFolder(async (empty) => assert.deepEqual(foldersUpToRepository(empty), [empty]));
  });

  it('have another digest after a change at any depth or behind a link', async () => {
    const folder = join(root, 'plugins');
    const changes = [
      () => put('plugins/a/b/start.js', Buffer.from([0xfe])),
      () => put('plugins/a/b/start.js', Buffer.from([0xff])),
      () => put('plugins/a/b/empty.js'),
      () => (
        put('elsewhere/start.js', '1'),
        symlinkSync(join(root, 'elsewhere'), join(folder, 'link'), 'junction')
      ),
      () => put('elsewhere/start.js', '2'),
    ];
    const digests = [];
    for (const change of changes) {
      change();
      digests.push(await digestOfFolder(folder));
    }
    assert.equal(new Set(digests.filter(Boolean)).size, changes.length);
    assert.equal(await digestOfFolder(folder), digests.at(-1));
  });

  it('have no digest when they are too large or never end', async () => {
    put('a/start.js', 'Four');
    assert.equal(await digestOfFolder(root, { entries: 2, bytes: 4 }), undefined);
    assert.equal(await digestOfFolder(root, { entries: 3, bytes: 3 }), undefined);
    assert.ok(await digestOfFolder(root, { entries: 3, bytes: 4 }));
    symlinkSync(root, join(root, 'loop'), 'junction');
    assert.equal(await digestOfFolder(root), undefined);
  });
});

describe("the person's OpenCode rules", () => {
  /** As entries, since the last rule that matches wins. */
  async function merged(others: string, permission: unknown) {
    const settings = {
      agentName: 'band',
      skillFolders: [],
      startsServers: true,
      keptTools: ['skill'],
      gateUrl: '',
    };
    const plugin = await import(`data:text/javascript,${encodeURIComponent(pluginSource(settings))}`);
    const band = { permission: { '*': others, webfetch: 'ask', skill: 'allow', task: 'deny' } };
    await (await plugin.band()).config({ permission, agent: { band } });
    return Object.entries(band.permission);
  }

  it('deny all that they do not name, and allow nothing', async () => {
    const closed = [
      ['*', 'deny'],
      ['webfetch', 'deny'],
      ['skill', 'allow'],
    ];
    assert.deepEqual(await merged('ask', 'deny'), [...closed, ['task', 'deny']]);
    assert.deepEqual(await merged('ask', { '*': 'deny', 't*': 'allow' }), [
      ...closed,
      ['t*', { '*': 'ask' }],
      ['task', 'deny'],
    ]);
  });

  it('narrow a read-only agent and never widen it', async () => {
    assert.deepEqual(
      await merged('deny', { '*': 'deny', bash: 'allow', webfetch: 'allow', 'web*': 'deny' }),
      [
        ['*', 'deny'],
        ['skill', 'allow'],
        ['webfetch', { '*': 'ask' }],
        ['web*', 'deny'],
        ['task', 'deny'],
      ],
    );
  });
});
