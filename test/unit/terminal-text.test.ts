/** What the `band` command lets reach a terminal, and how it reads what a person gives it. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { bandHome } from '../../client/sdk/index.ts';
import { decodeText } from '../../client/terminal/input.ts';
import { parseAnswer } from '../../server/protocol/plain-text.ts';
import { serialize } from '../../client/terminal/output.ts';
import { showApproval, showCovers, showEnding } from '../../client/terminal/show/approval.ts';
import { showEntry, showTask } from '../../client/terminal/show/entries.ts';
import { exact, printable, wrapped } from '../../client/terminal/show/text.ts';
import type { Approval, ApprovalRequest, Entry } from '../../server/protocol/index.ts';

const seeded = { seed: 7, numRuns: 200 };
const agent = { id: 'engineer', name: 'Engineer' };
const controls = [
  '\x1b[2J',
  '\x1b]0;title\x07',
  '\x9b1A',
  '\r',
  '\b',
  '\x7f',
  '\u202e',
  '\u2066',
  '\u061c',
  '\u2028',
];
const hostileText = fc.string({ unit: fc.constantFrom(...controls, '\n', ' ', 'a', 'é', '😀') });

function approvalOf(request: ApprovalRequest, text = ''): Approval {
  return { id: 'a1', roomId: 'r1', agent, at: 0, summary: text, request, covers: text, ending: null };
}

/** Band's own colours are there when the tests themselves run on a terminal. */
function withoutColours(lines: string[]): string {
  return lines.join('\n').replace(new RegExp(`${'\x1b'}\\[(1|2|22|3\\d)m`, 'g'), '');
}

function assertHarmless(lines: string[]): void {
  assert.doesNotMatch(withoutColours(lines), /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028]/u);
}

describe('text on a terminal', () => {
  it('spells out controls and leaves other text alone', () => {
    assert.equal(printable('a\x1b[2Jb\r\nc\rd\u202e\té 👩‍💻'), 'a<U+001B>[2Jb\nc<U+000D>d<U+202E>\té 👩‍💻');
  });

  it('spells out invisible characters in what is to be allowed', () => {
    assert.equal(exact('rm\u00a0-rf\u200b x\u{e0041}\r\n'), 'rm<U+00A0>-rf<U+200B> x<U+E0041><U+000D>\n');
  });

  it('lets no control through any field of an approval, and keeps every line inside the card', () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const requests: ApprovalRequest[] = [
          { kind: 'command', command: text, directory: text, reason: text },
          {
            kind: 'edit',
            changes: [{ path: text, change: 'update', movedTo: text, diff: text }],
            reason: text,
          },
          { kind: 'read', path: text },
          { kind: 'web', action: 'fetch', target: text },
          { kind: 'plan', plan: text },
          { kind: 'consent', personId: 'p', personName: text },
          { kind: 'other', tool: text, detail: text },
          {
            kind: 'question',
            questions: [{ id: 'q', text, multiple: false, options: [{ label: text, description: text }] }],
          },
        ];
        for (const approval of requests.map((request) => approvalOf(request, text))) {
          const card = [...showApproval(approval), ...showCovers(approval)];
          assertHarmless([
            ...card,
            ...showEnding({ ...approval, ending: { type: 'withdrawn', reason: text } }),
          ]);
          for (const line of withoutColours(card).split('\n').slice(2)) assert.match(line, /^│/);
        }
      }),
      seeded,
    );
  });

  it('lets no control through any entry of a timeline', () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const base = { id: 'e', at: 0, agent, turnId: 't', text };
        const from = { id: 'p', name: text, kind: 'person' } as const;
        const entries: Entry[] = [
          {
            ...base,
            type: 'message',
            sequence: 1,
            from,
            mentions: [text],
            question: false,
            receipts: [],
            attachments: [],
          },
          { ...base, type: 'text', streaming: false },
          {
            ...base,
            type: 'tool',
            kind: 'command',
            name: text,
            summary: text,
            state: 'failed',
            output: text,
          },
          { ...base, type: 'notice', level: 'error' },
        ];
        assertHarmless(entries.flatMap((entry) => showEntry(entry)));
        assertHarmless(
          showTask({ number: 1, subject: text, detail: text, status: 'pending', assignees: [text] }),
        );
      }),
      seeded,
    );
  });

  it('shows a kind of approval that it does not know', () => {
    const request = JSON.parse('{"kind":"purchase","amount":3}');
    const card = stripVTControlCharacters(showApproval(approvalOf(request, 'Buy a domain')).join('\n'));
    assert.match(card, /Engineer asks: Buy a domain[^]*"amount": 3/);
  });

  it('writes JSON that is harmless and reads back the same', () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const line = serialize({ type: 'message', text });
        assertHarmless([line]);
        assert.deepEqual(JSON.parse(line), { type: 'message', text });
      }),
      seeded,
    );
  });

  it('wraps at spaces and keeps a long word whole', () => {
    assert.equal(
      wrapped('one two three\n  /a/very/long/path end', 8),
      'one two\nthree\n  /a/very/long/path\nend',
    );
  });
});

describe('standard input', () => {
  const text = 'Fix é\nand 😀';
  const windowsText = `\ufeff${text.replace('\n', '\r\n')}`;
  const encodings = {
    'UTF-8': Buffer.from(text),
    'UTF-8 with a BOM and CRLF': Buffer.from(windowsText),
    'UTF-16LE': Buffer.from(windowsText, 'utf16le'),
    'UTF-16BE': Buffer.from(windowsText, 'utf16le').swap16(),
  };
  for (const [name, bytes] of Object.entries(encodings)) {
    it(`is read as ${name}`, () => assert.equal(decodeText(bytes), text));
  }

  it('is refused when it is not text', () => {
    for (const bytes of [Buffer.from('café', 'latin1'), Buffer.from('no mark', 'utf16le')]) {
      assert.throws(() => decodeText(bytes), /Save it as UTF-8/);
    }
  });
});

describe('an answer to a question', () => {
  const options = [{ label: 'Red' }, { label: 'Green, dark' }, { label: '1' }];
  const cases: [typed: string, multiple: boolean, expected: string[]][] = [
    ['2', false, ['Green, dark']],
    ['RED', false, ['Red']],
    ['1', false, ['1']],
    ['9', false, ['9']],
    ['2,3', false, ['2,3']],
    ['red, 2', true, ['Red', 'Green, dark']],
    ['green, dark', true, ['Green, dark']],
    ['red, but paler', true, ['red, but paler']],
  ];
  for (const [typed, multiple, expected] of cases) {
    it(`reads "${typed}" where ${multiple ? 'several' : 'one'} may be chosen`, () => {
      assert.deepEqual(parseAnswer({ id: 'q', text: 'Colour?', options, multiple }, typed), expected);
    });
  }
});

describe("Band's folder", () => {
  it('is BAND_HOME, made absolute', () => {
    assert.equal(bandHome({ BAND_HOME: 'here', HOME: '/owner' }), join(process.cwd(), 'here'));
  });

  it("is otherwise in the platform's data folder", () => {
    assert.deepEqual(
      [
        bandHome({ HOME: '/owner', BAND_HOME: '', XDG_DATA_HOME: 'relative' }, 'linux'),
        bandHome({ HOME: '/owner', XDG_DATA_HOME: '/data' }, 'linux'),
        bandHome({ HOME: '/owner' }, 'darwin'),
        bandHome({ LOCALAPPDATA: '/local' }, 'win32'),
      ],
      ['/owner/.local/share', '/data', '/owner/Library/Application Support', '/local'].map((folder) =>
        join(folder, 'band-team'),
      ),
    );
  });
});
