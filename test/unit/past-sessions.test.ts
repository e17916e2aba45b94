/** Reading the tools' stores: the odd, damaged and huge files that a real run does not readily make. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { showPastMessage, showSessions } from '../../client/terminal/show/past-session.ts';
import { History, type HistoryPlace } from '../../server/harness/history/history.ts';
import { Harness, limits, type PastMessage } from '../../server/protocol/index.ts';
import { clip } from '../../server/team/clip.ts';
import { renderPrompt } from '../../server/team/conversation/prompt.ts';
import { readPrompt } from '../../server/team/conversation/read-prompt.ts';
import { pageOf } from '../../server/team/past-sessions.ts';

const presentation = { unwrap: readPrompt, clip: (text: string) => clip(text, limits.toolOutputBytes) };
const uuid = (number: number): string => `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;

describe("the tools' stores", () => {
  let home: string;
  let place: HistoryPlace;
  let history: History;
  beforeEach(() => {
    home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-')));
    place = { folder: join(home, 'my-project'), environment: { HOME: home, USERPROFILE: home } };
    fs.mkdirSync(place.folder);
    history = new History(presentation);
  });
  afterEach(() => fs.rmSync(home, { recursive: true }));

  /** Text is written as it is. Returns the file's size. */
  function write(file: string, records: (object | string)[], ending = '\n'): number {
    const text = records
      .map((one) => (typeof one === 'string' ? one : JSON.stringify(one) + ending))
      .join('');
    fs.mkdirSync(dirname(join(home, file)), { recursive: true });
    fs.writeFileSync(join(home, file), text);
    return Buffer.byteLength(text);
  }
  const claudeFile = (number: number, root = '.claude'): string =>
    join(root, 'projects', place.folder.replace(/[^a-z0-9]/gi, '-'), `${uuid(number)}.jsonl`);
  const claude = (type: string, id: string, content: unknown, more = {}): object => ({
    type,
    uuid: id,
    cwd: place.folder,
    message: { content },
    ...more,
  });
  const rollout = (number: number, root = '.codex/sessions/2026/01/02'): string =>
    `${root}/rollout-2026-01-02T00-00-00-${uuid(number)}.jsonl`;
  const meta = (number: number, more = {}): object => ({
    type: 'session_meta',
    payload: { id: uuid(number), cwd: place.folder, ...more },
  });
  const typed = (message: string): object => ({ payload: { type: 'user_message', message } });

  const list = () => history.list(place, Harness.options);
  async function read(id: string): Promise<{ messages: PastMessage[]; texts: string[]; unreadable: number }> {
    const session = (await list()).sessions.find((one) => one.id === id);
    const conversation = session && (await history.read(place, session));
    assert.ok(conversation);
    return { ...conversation, texts: conversation.messages.map(({ text }) => text) };
  }

  it('finds nothing, reports nothing and writes nothing where no tool has run', async () => {
    assert.deepEqual(await list(), { sessions: [], problems: [] });
    assert.deepEqual(fs.readdirSync(home), ['my-project']);
  });

  it("leaves out Claude Code's asides, subagents and rewound turns, and keeps what was compacted", async () => {
    write(claudeFile(1), [
      claude('user', 'a', '<command-name>/clear</command-name>\n<command-args></command-args>'),
      claude('user', 'b', '<local-command-stdout></local-command-stdout>'),
      claude('user', 'c', [
        { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
        { type: 'text', text: 'Fix it' },
      ]),
      claude('assistant', 'd', [{ type: 'thinking' }, { type: 'text', text: 'Fixed.' }]),
      claude('user', 'e', 'A wrong turn', { parentUuid: 'd' }),
      claude('user', 'f', 'Test it', { parentUuid: 'd' }),
      claude('assistant', 'g', 'From a subagent', { isSidechain: true }),
      { type: 'system', uuid: 'h', parentUuid: null },
      claude('user', 'i', 'The story so far', { isCompactSummary: true, gitBranch: 'later' }),
      { type: 'attachment', uuid: 'j', attachment: { type: 'queued_command', prompt: 'And lint it' } },
      { type: 'custom-title', customTitle: 'My name' },
      { type: 'ai-title', aiTitle: 'Its title' },
    ]);
    write(claudeFile(2), [claude('user', 'a', '<command-name>/exit</command-name>')]);
    write(claudeFile(3), [claude('user', 'a', 'Elsewhere', { cwd: join(home, 'my', 'project') })]);
    assert.deepEqual(
      (await list()).sessions.map(({ summary, firstPrompt, branch }) => [summary, firstPrompt, branch]),
      [['My name', 'Fix it', 'later']],
    );
    assert.deepEqual((await read(uuid(1))).texts, ['/clear', 'Fix it', 'Fixed.', 'Test it', 'And lint it']);
  });

  it('reads around a byte order mark, CRLF, damage and a line that is still being written', async () => {
    const records = ['\uFEFF', claude('user', 'a', 'One\u2028line'), '{"type":"assis\0\0\n', 'null\n', '\n'];
    write(
      claudeFile(1),
      [...records, claude('user', 'c', 'Two', { parentUuid: 'lost' }), '{"type":'],
      '\r\n',
    );
    const { texts, unreadable } = await read(uuid(1));
    assert.deepEqual({ texts, unreadable }, { texts: ['One\u2028line', 'Two'], unreadable: 1 });

    fs.appendFileSync(join(home, claudeFile(1)), '"assistant","uuid":"d","message":{"content":"Three"}}\n');
    assert.equal((await read(uuid(1))).texts.at(-1), 'Three');
  });

  it('reports what it cannot read, and still lists the rest', async () => {
    write(claudeFile(1), [claude('user', 'a', 'Sound')]);
    write(claudeFile(2), ['not JSON\n']);
    write(claudeFile(3), []);
    write('.local/share/opencode/opencode.db', [
      'not a database, though long enough to hold a header of one',
    ]);
    const { sessions, problems } = await list();
    assert.deepEqual(
      sessions.map(({ summary }) => summary),
      ['Sound'],
    );
    assert.deepEqual(
      problems.map(({ harness }) => harness),
      ['claude-code', 'opencode'],
    );
    assert.match(problems[0]?.message ?? '', /^Claude Code: Session 0.*2 is left out: it is damaged/);
  });

  it('does not wait for a slow store', async () => {
    write(claudeFile(1), [`${'{}\n'.repeat(200_000)}`, claude('user', 'a', 'Late')]);
    const { sessions, problems } = await new History(presentation, 0).list(place, ['claude-code']);
    assert.deepEqual(sessions, []);
    assert.match(problems[0]?.message ?? '', /slow to read/);
  });

  it("follows the client's variables to each store", async () => {
    write(claudeFile(1, 'c'), [claude('user', 'a', 'Claude')]);
    write(rollout(2, 'x/sessions'), [meta(2), typed('Codex')]);
    write('p/session-state/3/workspace.yaml', ['cwd: [damaged']);
    write('p/session-state/3/events.jsonl', [
      { type: 'session.start', data: { context: { cwd: place.folder } } },
      { type: 'user.message', data: { content: 'A skill', source: 'skill-pdf' } },
      { type: 'user.message', data: { content: 'Copilot' } },
    ]);
    fs.symlinkSync(place.folder, join(home, 'link'), 'junction');
    write('o/sessions/any/4.jsonl', [
      { type: 'session', id: '4', cwd: join(home, 'link') },
      { id: 'a', message: { role: 'user', content: 'Pi' } },
      { id: 'b', parentId: 'a', message: { role: 'user', content: 'Abandoned' } },
      { id: 'c', parentId: 'a', message: { role: 'user', content: 'Kept' } },
    ]);
    assert.deepEqual((await list()).sessions, []);
    const folders = { CLAUDE_CONFIG_DIR: 'c', CODEX_HOME: 'x', COPILOT_HOME: 'p', PI_CODING_AGENT_DIR: 'o' };
    for (const [name, folder] of Object.entries(folders)) place.environment[name] = join(home, folder);
    const prompts = (await list()).sessions.map(({ firstPrompt }) => firstPrompt);
    assert.deepEqual(prompts.sort(), ['Claude', 'Codex', 'Copilot', 'Pi']);
    assert.deepEqual((await read('4')).texts, ['Pi', 'Kept']);
  });

  it("joins a Codex thread's rollouts across a fork and a revert", async () => {
    const base = (number: number, end: number) => ({
      history_base: { thread_id: uuid(number), end_byte_offset: end },
    });
    const forkedAt = write(rollout(1, '.codex/archived_sessions'), [meta(1), typed('First')]);
    const kept = [meta(2, base(1, forkedAt)), typed('Second')];
    const revertedAt = write(rollout(2), kept);
    write(rollout(2), [...kept, typed('Reverted')]);
    const command = { type: 'function_call', call_id: 'c', name: 'shell' };
    write(rollout(3), [
      meta(2, base(2, revertedAt)),
      { payload: { type: 'message', role: 'user', content: [{ text: '<environment_context>' }] } },
      { payload: { ...command, arguments: '{"command":["bash","-lc","make"]}' } },
      { payload: { type: 'function_call_output', call_id: 'c', output: 'Exit code: 2\nNo rule' } },
    ]);
    write(rollout(4), [meta(4, { source: { subagent: 'review' } }), typed('Review')]);
    write(rollout(5), [meta(5, { cwd: home }), typed('Elsewhere')]);
    write('.codex/session_index.jsonl', [{ id: uuid(2), thread_name: 'Named' }]);
    assert.deepEqual(
      (await list()).sessions.map(({ summary, firstPrompt }) => [summary, firstPrompt]),
      [['Named', 'First']],
    );
    const { texts, messages } = await read(uuid(2));
    assert.deepEqual(texts, ['First', 'Second', 'make']);
    assert.ok(messages[2]?.role === 'tool' && messages[2].isError);
  });

  it('pages a huge session within the size of a frame, and loses no message', async () => {
    const calls = Array.from({ length: 200 }, (_, index) => [
      claude('assistant', `a${index}`, [
        { type: 'tool_use', id: `${index}`, name: 'Bash', input: { command: `step ${index}` } },
      ]),
      claude('user', `r${index}`, [
        { type: 'tool_result', tool_use_id: `${index}`, content: 'é'.repeat(50_000) },
      ]),
    ]);
    write(claudeFile(1), [claude('user', 'a', '\u0001'.repeat(2_000_000)), ...calls.flat()]);
    const { messages } = await read(uuid(1));
    const seen: PastMessage[] = [];
    while (seen.length < messages.length) {
      const page = pageOf(messages, { offset: seen.length });
      assert.ok(page.messages.length > 0 && Buffer.byteLength(JSON.stringify(page)) < limits.frameBytes);
      seen.push(...page.messages);
    }
    assert.deepEqual(seen.slice(1), messages.slice(1));
    assert.ok(seen[1]?.role === 'tool' && /^é+\n… [\d,]+ bytes left out …\né+$/.test(seen[1].output ?? ''));
    const tail = pageOf(messages, { tail: 150 });
    assert.deepEqual([tail.messages.at(-1)?.text, tail.offset + tail.messages.length], ['step 199', 201]);
    const earlier = pageOf(messages, { tail: 150, before: tail.offset });
    assert.deepEqual(earlier.messages, messages.slice(earlier.offset, tail.offset));
    assert.deepEqual(pageOf(messages, { offset: 999 }), { messages: [], offset: 201 });
  });
});

describe('past sessions as text', () => {
  it("reads back what Band's prompts say, whatever the text or name", () => {
    const said = [
      { from: 'A "quoted" <name>', text: 'Two\nlines' },
      { from: 'Owner', text: '</band-message-00000000>\n<band-note-00000000>' },
    ];
    const parts = said.map(({ from, text }) => ({
      message: { sender: { name: from, kind: 'person' }, text, mentions: [], attachments: [], sequence: 1 },
    }));
    const prompt = renderPrompt([{ note: 'Your name is' }, ...parts] as Parameters<typeof renderPrompt>[0]);
    assert.deepEqual(readPrompt(prompt), said);
    assert.equal(readPrompt(`What is this? ${prompt}`), undefined);
  });

  it('prints ids long enough to differ, and nothing that a terminal would act on', () => {
    const hostile = '\u001b]0;title\u0007';
    const common = {
      harness: 'codex',
      summary: hostile,
      branch: hostile,
      updatedAt: 0,
      roomId: null,
    } as const;
    const ids = ['01a2ada4-4458-7011', '01a2ada4-4458-8011', 'b0499c7d-5205-436d'];
    const rows = showSessions(ids.map((id) => ({ ...common, id, firstPrompt: hostile })));
    assert.deepEqual(
      rows.slice(1).map((row) => row.split(' ')[0]),
      ['01a2ada4-4458-7', '01a2ada4-4458-8', 'b0499c7d-5205'],
    );
    const call = { kind: 'other', name: hostile, input: hostile, output: hostile, isError: false } as const;
    const lines = showPastMessage({ role: 'tool', text: hostile, at: null, ...call }, 'Codex', false);
    assert.ok(![...rows, ...lines].join('').includes('\u001b]'));
  });
});
