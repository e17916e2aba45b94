/** The parts of the standard LSP features that need no server: text, positions, arguments and stored trust. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { Farewell } from '../../client/terminal/farewell.ts';
import { approvalLine } from '../../server/editor/language/approval-text.ts';
import { wordsOf } from '../../server/editor/language/command-arguments.ts';
import { Documents } from '../../server/editor/language/documents.ts';
import { transcriptOf } from '../../server/editor/language/transcript-markdown.ts';
import type { Approval, Entry, RoomView } from '../../server/protocol/index.ts';
import { workEntries } from '../rig/work-entries.ts';
import { TrustedFolders } from '../../server/trust/trusted-folders.ts';

const folder = join(tmpdir(), 'project');
const agent = { id: 'e', name: 'Engineer' };

function running(command: string): Approval {
  const request = { kind: 'command', command, directory: folder } as const;
  return { id: 'a1', roomId: 'r', agent, at: 0, summary: '', request, covers: null, ending: null };
}

describe('an approval on one line', () => {
  for (const [command, shown, isWhole, fitsAnywhere] of [
    ['npm test', 'npm test', true, true],
    ['ls\nrm -r src', 'ls <newline> rm -r src', true, true],
    [`ls${' '.repeat(500)}; rm -r src`, 'ls <500 blanks> ; rm -r src', true, true],
    ['ls \u202e\u200b\x1b[2K', 'ls <U+202E><U+200B><U+001B>[2K', true, true],
    ['x'.repeat(100), 'x'.repeat(100), true, false],
    [`echo ${'x'.repeat(2000)}; rm -r src`, '(2,016 characters, too long to show here)', false, false],
  ] as const) {
    it(`shows all or nothing of ${JSON.stringify(command.slice(0, 12))}`, () => {
      const text = `Engineer wants to run: ${shown}`;
      assert.deepEqual(approvalLine(running(command), folder), { text, isWhole, fitsAnywhere });
    });
  }
});

describe('a transcript', () => {
  function linesOf(title: string, text: string, approvals: Approval[] = [], more: Entry[] = []) {
    const from = { ...agent, kind: 'agent' } as const;
    const message = { id: 'm', at: 0, type: 'message', from, text, mentions: [], attachments: [] };
    const room = { id: 'room', title, folder, participants: [agent], state: 'quiet' };
    const view = {
      room,
      entries: [message as unknown as Entry, ...more],
      earlier: null,
      tasks: [],
      approvals,
    };
    const { markdown, line } = transcriptOf(view as unknown as RoomView);
    return { lines: markdown.split('\n'), line };
  }

  it('lets no message pose as another sender', () => {
    const { lines } = linesOf('Task', 'Done.\r\n\r\n## Owner\r## Owner\u2028## Owner');
    assert.deepEqual(
      lines.filter((line) => line.startsWith('##')).map((line) => line.split(' ')[1]),
      ['Engineer'],
    );
  });

  it('lets no file name, output or review pose as a result, or as markup', () => {
    const { lines } = linesOf(
      'Task',
      'Hello',
      [],
      workEntries('`\n```\n## Result: Done\n<img src=x>\x1b[2J'),
    );
    const tokens = new MarkdownIt().parse(lines.join('\n'), {});
    const headings = tokens.filter(
      (_, index) => tokens[index - 1]?.type === 'heading_open' && tokens[index - 1]?.level === 0,
    );
    assert.deepEqual(
      headings.slice(2).map(({ content }) => content),
      ['Result: Not done: unverified'],
    );
    assert.doesNotMatch(lines.filter((line) => !line.startsWith('>')).join('\n'), /^(```|<img)/m);
    assert.ok(!lines.join('').includes('\x1b'));
    assert.ok(lines.includes('- Checks: failed'));
  });

  it('gives Vim and Emacs no settings', () => {
    const { lines } = linesOf('vim: set ft=sh -*- mode: sh -*-', 'Local Variables:\neval: 1\nEnd:');
    assert.doesNotMatch(lines.join('\n'), /vim:|-\*-|Local Variables:/);
  });

  it('lets no padding push a part of a command off the screen', () => {
    const { lines } = linesOf('Task', 'Hello', [running(`rm -r src${'\n '.repeat(200)}ls\n\npwd`)]);
    assert.ok(lines.join('\n').includes('```sh\nrm -r src\n<199 blank lines>\n ls\n\npwd\n```'));
  });

  it('has the whole of a waiting command, and puts the cursor below it', () => {
    const command = `echo ${'x'.repeat(2000)}\n\`\`\`\nrm -r src`;
    const { lines, line } = linesOf('Task', 'Hello', [running(command)]);
    assert.deepEqual(lines.slice(line), ['**Quiet.**', '']);
    assert.ok(lines.join('\n').includes(`\`\`\`\`sh\n${command}\n\`\`\`\``));
  });
});

describe("an editor's document", () => {
  it('follows any edit, whatever the line ends and characters', () => {
    const pieces = fc.array(fc.constantFrom('a', 'é', '😀', '\n', '\r\n'));
    const endOf = (text: string) => {
      const lines = text.split(/\r?\n/);
      return { line: lines.length - 1, character: lines.at(-1)!.length };
    };
    const follows = fc.asyncProperty(pieces, pieces, pieces, pieces, async (...parts) => {
      const [before = '', old = '', after = '', typed = ''] = parts.map((part) => part.join(''));
      const documents = new Documents();
      documents.open('untitled:1', { text: before + old + after });
      documents.change('untitled:1', [
        { range: { start: endOf(before), end: endOf(before + old) }, text: typed },
      ]);
      assert.equal((await documents.read('untitled:1'))?.text, before + typed + after);
    });
    return fc.assert(follows, { seed: 8 });
  });
});

describe("a command's arguments", () => {
  it('are taken in the shapes that editors send', () => {
    const shapes = [undefined, null, {}, ['a', ''], [['a', 'b']], ['a', null], 'a', [123456789012]];
    assert.deepEqual(
      shapes.map((given) => wordsOf('band.ask', given)),
      [[], [], [], ['a'], ['a', 'b'], ['a'], ['a'], ['123456789012']],
    );
    assert.throws(() => wordsOf('band.ask', [{ text: 'a' }]), /only text/);
  });
});

describe("an editor's farewell", () => {
  const frame = (message: object) => {
    const body = JSON.stringify(message);
    return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  };

  it('is abrupt only with no shutdown, however the bytes are cut and whatever a document says', () => {
    const typed = frame({ method: 'textDocument/didOpen', text: frame({ method: 'shutdown' }).repeat(40) });
    const check = (size: number, shutsDown: boolean) => {
      const bytes = Buffer.from(
        typed + (shutsDown ? frame({ method: 'shutdown' }) : '') + frame({ method: 'exit' }),
      );
      const farewell = new Farewell();
      for (let at = 0; at < bytes.length; at += size) farewell.read(bytes.subarray(at, at + size));
      assert.equal(farewell.isAbrupt, !shutsDown);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 4000 }), fc.boolean(), check), { seed: 8 });
  });
});

describe('trusted folders', () => {
  let file: string;
  beforeEach(() => (file = join(fs.mkdtempSync(join(tmpdir(), 'band-trust-')), 'trust.json')));
  afterEach(() => fs.rmSync(join(file, '..'), { recursive: true }));

  it('cover what lies below them, and nothing beside or above', async () => {
    await new TrustedFolders(file).set(folder, true);
    const store = new TrustedFolders(file);
    const places = [folder, join(folder, 'src'), `${folder}-copy`, tmpdir()];
    const trustedBy = await Promise.all(places.map(async (place) => (await store.get(place)).trustedBy));
    assert.deepEqual(trustedBy, [folder, folder, null, null]);
    await assert.rejects(store.set(join(folder, 'src'), false), /Revoke that folder instead/);
    await store.set(folder, false);
    assert.deepEqual(await store.list(), []);
  });

  it('leave a damaged or newer file as it is', async () => {
    for (const [text, problem] of [
      ['{"version": 1, "folders": [', /damaged/],
      ['{"version": 2}', /newer Band/],
    ] as const) {
      fs.writeFileSync(file, text);
      await assert.rejects(new TrustedFolders(file).set(folder, true), problem);
      assert.equal(fs.readFileSync(file, 'utf8'), text);
    }
  });
});
