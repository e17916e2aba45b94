/** The parts of the extension host that need no VS Code: what the page may do, and what text and paths become. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { showingRoom } from '../../client/ui/shell.ts';
import { Attention } from '../../client/vscode/attention.ts';
import { sidesOf } from '../../client/vscode/change-sides.ts';
import { presentLine } from '../../client/vscode/changes/deliver-comment.ts';
import { excerptMarkdown } from '../../server/protocol/excerpt.ts';
import { Relay } from '../../client/vscode/relay.ts';
import { fileInFolder, fileInRoom } from '../../client/vscode/room-path.ts';
import { summarizeRooms } from '../../client/vscode/room-summary.ts';
import { toastText } from '../../client/vscode/toast-text.ts';
import { changeOfEdit, changeOfWrite } from '../../server/harness/claude-code/file-change.ts';
import { Refusal, type RoomState } from '../../server/protocol/index.ts';
import { findMentions } from '../../server/team/conversation/mentions.ts';

const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 });

describe('the extension host', () => {
  let root: string;
  beforeEach(() => (root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-')))));
  afterEach(() => fs.rmSync(root, { recursive: true }));

  it("passes on only a page's own requests, and checks those that it answers itself", async () => {
    const reached: unknown[] = [];
    const relay = new Relay({
      relay(method) {
        reached.push(method);
        return Promise.reject(new Refusal('busy', 'Not now.'));
      },
    });
    relay.handle(showingRoom, (params) => (reached.push(params), null));
    const outcome = async (method: string, params = {}) => {
      const answer = await relay.answer({ type: 'request', id: '1', method, params });
      return answer.type === 'error' ? answer.reason : answer.type;
    };

    for (const method of ['settings/set', 'host/open', 'file/download', 'server/stop', 'constructor']) {
      assert.equal(await outcome(method), 'invalid-input');
    }
    assert.equal(await outcome('shell/showing', { roomId: 7 }), 'invalid-input');
    assert.equal(await outcome('shell/showing', { roomId: 'a', more: true }), 'result');
    assert.equal(await outcome('room/list'), 'busy');
    assert.deepEqual(reached, [{ roomId: 'a' }, 'room/list']);
  });

  it('reports focus and the room in sight on each change, and anew on each connection', () => {
    const reports: string[] = [];
    const attention = new Attention(({ focused, roomId }) => reports.push(`${focused} ${roomId}`));
    attention.update({ focused: true, visible: true, roomId: 'a' });
    assert.equal(reports.length, 0);
    for (const change of [
      { connected: true },
      { focused: true },
      { focused: false },
      { visible: false },
      { roomId: 'b' },
      { visible: true },
      { connected: false },
      { connected: true },
    ]) {
      attention.update(change);
    }
    assert.deepEqual(reports, ['true a', 'false a', 'false null', 'false b', 'false b']);
  });

  it('leaves no link in a notification, and loses no character', () => {
    const link = /\[[^\]]+\]\((?:https?:\/\/|command:|file:)[^)\s]+\)/i;
    const pieces = textOf('[x](command:a)', '[', ']', '(', ')', 'command:a', '\\');
    fc.assert(
      fc.property(
        pieces,
        (text) => !link.test(toastText(text)) && toastText(text).replaceAll(' ', '') === text,
      ),
      { seed: 1 },
    );
  });

  it('puts the most pressing room behind the status, and counts each room once', () => {
    const room = (id: string, state: RoomState, unread = 0, archived = false) => ({
      id,
      state,
      unread,
      archived,
    });
    const calm = [room('old', 'failed', 3, true), room('stopped', 'interrupted'), room('busy', 'working')];
    assert.deepEqual(summarizeRooms(calm), {
      status: 'working',
      roomId: 'busy',
      badge: 0,
      tooltip: '1 chat is working',
    });
    assert.deepEqual(
      summarizeRooms([...calm, room('a', 'paused', 2), room('b', 'needs-approval'), room('c', 'quiet', 1)]),
      {
        status: 'needs-you',
        roomId: 'b',
        badge: 3,
        tooltip: '2 chats need you, 1 chat is working, 2 chats have unread messages',
      },
    );
    const unverified = { ...room('undone', 'quiet'), unverified: 'The checks failed.' };
    const { status, roomId, badge } = summarizeRooms([...calm, unverified]);
    assert.deepEqual([status, roomId, badge], ['needs-you', 'undone', 1]);
  });

  it("opens only files that really lie in the room's folder", async () => {
    const folder = join(root, 'project');
    fs.mkdirSync(join(folder, 'src'), { recursive: true });
    for (const path of ['project/src/a.ts', 'project/..b', 'project-notes'])
      fs.writeFileSync(join(root, path), '');
    fs.symlinkSync(root, join(folder, 'out'), 'junction');

    assert.equal(await fileInFolder(folder, './src/../src/a.ts'), join('src', 'a.ts'));
    assert.equal(await fileInFolder(folder, join(folder, '..b')), '..b');
    for (const path of ['../project-notes', `${folder}-notes`, 'out/project-notes', '../missing']) {
      await assert.rejects(fileInFolder(folder, path), { reason: 'wrong-folder' }, path);
    }
    for (const path of ['src', 'missing.ts', '', 'a\0b']) {
      await assert.rejects(fileInFolder(folder, path), { reason: 'not-found' }, path);
    }
  });

  it("opens the author's own copy of a file until its work has landed", async () => {
    const [folder = '', one = '', two = ''] = ['project', 'one', 'two'].map((name) => join(root, name));
    for (const place of [folder, one, two]) {
      fs.mkdirSync(place);
      fs.writeFileSync(join(place, 'a.ts'), '');
    }
    fs.writeFileSync(join(one, 'new.ts'), '');
    const worktrees = [
      { agentId: 'one', name: 'One', path: one, hasUnlandedWork: true },
      { agentId: 'two', name: 'Two', path: two, hasUnlandedWork: false },
    ];
    const rootOf = async (path: string, authorId?: string) =>
      (await fileInRoom({ folder, worktrees, participants: [] }, path, authorId)).root;

    assert.deepEqual(
      [await rootOf('a.ts', 'one'), await rootOf('a.ts', 'two'), await rootOf('a.ts')],
      [one, folder, folder],
    );
    assert.deepEqual(
      [await rootOf('new.ts', 'reviewer'), await rootOf(join(two, 'a.ts'), 'one')],
      [one, two],
    );
    await assert.rejects(rootOf(join(one, 'missing.ts')), { reason: 'not-found' });
    await assert.rejects(rootOf('../elsewhere.ts', 'one'), { reason: 'wrong-folder' });
  });

  it("follows a comment's lines in a file that has changed, but never guesses", () => {
    const lineIn = (text: string) => presentLine(text, { line: 2, quote: ['b', 'c'] });
    const texts = ['a\nb\nc\nb\nc', '\uFEFFb\r\nc\r\n', 'x\ny\nb\nc\n', 'b\nc\nb\nc\n', 'a\nb\n', ''];
    assert.deepEqual(texts.map(lineIn), [2, 1, 3, undefined, undefined, undefined]);
  });

  describe('an edit in the diff editor', () => {
    it('shows the whole file before and after, whatever its line ends', async () => {
      const path = join(root, 'file.txt');
      const text = textOf('a', 'b', '\n', 'line\n', '-- x\n', '@@\n');
      await fc.assert(
        fc.asyncProperty(text, text, fc.boolean(), async (before, after, fromWindows) => {
          fs.writeFileSync(path, fromWindows ? `\uFEFF${before.replaceAll('\n', '\r\n')}` : before);
          assert.deepEqual(await sidesOf(await changeOfWrite(path, after)), { before, after, whole: true });
        }),
        { seed: 1 },
      );
    });

    it('shows a new file and a deleted one against nothing', async () => {
      const path = join(root, 'file.txt');
      assert.deepEqual(await sidesOf(await changeOfWrite(path, 'x\n')), {
        before: '',
        after: 'x\n',
        whole: true,
      });
      fs.writeFileSync(path, 'x\n');
      const deleted = await sidesOf({ path, change: 'delete', diff: '@@ -1 +0,0 @@\n-x\n' });
      assert.deepEqual(deleted, { before: 'x\n', after: '', whole: true });
    });

    it('shows only the hunks once the file no longer fits them', async () => {
      const path = join(root, 'file.txt');
      fs.writeFileSync(path, 'one\ntwo\n');
      const change = await changeOfEdit(path, { old_string: 'two', new_string: 'three' });
      fs.writeFileSync(path, 'other\n');
      assert.deepEqual(await sidesOf(change), {
        before: '@@ -1,2 +1,2 @@\none\ntwo\n',
        after: '@@ -1,2 +1,2 @@\none\nthree\n',
        whole: false,
      });
    });
  });

  describe('a selection in a draft', () => {
    const place = { path: 'src/a.ts', firstLine: 3, lastLine: 4, language: 'typescript' };
    const problem = { line: 4, column: 1, severity: 'error', message: 'Not\nfound.', source: 'ts' };

    it('names the file, the range, the language and the problems', () => {
      assert.equal(
        excerptMarkdown({ ...place, text: 'a;\r\nb;\r\n', problems: [problem] }),
        '`src/a.ts:3-4`\n```typescript\na;\nb;\n```\nProblems:\n```text\n4:1 error: Not found. (ts)\n```\n',
      );
    });

    it('stays code and mentions nobody, whatever the file holds', () => {
      const hostile = textOf('`', '```', '\n', '~~~', ' @Engineer ', '    ');
      const path = fc.constantFrom('@Engineer a.ts', '`a` @Engineer b.ts', 'a\n@Engineer b.ts');
      fc.assert(
        fc.property(path, hostile, hostile, (path, text, message) => {
          const problems = [{ ...problem, message }];
          const markdown = excerptMarkdown({ ...place, path, text: `${text}.`, problems });
          const fences = new MarkdownIt().parse(markdown, {}).filter(({ type }) => type === 'fence');
          assert.equal(fences.length, 2);
          assert.equal(fences[0]!.content, `${text}.\n`);
          assert.deepEqual(findMentions(markdown, [{ name: 'Engineer' }]), []);
        }),
        { seed: 1 },
      );
    });
  });
});
