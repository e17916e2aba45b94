/** How the ACP adapter reads tool calls, forms and failures, for the many cases that need no real tool. */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { exitFailure, modelFailure } from '../../server/harness/acp/failures.ts';
import type { AcpHarness, LaunchOptions } from '../../server/harness/acp/profile.ts';
import { filledForm, formOf, questionsOf } from '../../server/harness/acp/questions.ts';
import { requestsFor, touchesDeniedPath } from '../../server/harness/acp/requests.ts';
import { describeToolCall, type AcpToolCall } from '../../server/harness/acp/tool-calls.ts';
import { decide } from '../../server/harness/permissions.ts';
import { ProcessLedger } from '../../server/harness/processes/ledger.ts';

describe('an ACP tool call', () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'band-calls-')));
  const [folder, home] = [join(root, 'project'), join(root, 'home')];
  const options: LaunchOptions = {
    type: 'omp',
    folder,
    environment: { HOME: home, USERPROFILE: home },
    permission: 'edit',
    skillsRoot: join(root, 'skills'),
    deniedPaths: [join(home, 'band')],
    processes: new ProcessLedger(join(root, 'processes')),
    approve: async () => ({ allow: true }),
  };
  before(() => {
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.txt'), 'One\n');
    mkdirSync(home);
    writeFileSync(secret, 'Secret\n');
    symlinkSync(secret, join(folder, 'link.txt'));
  });
  after(() => rmSync(root, { recursive: true }));

  type Call = AcpToolCall & { type?: AcpHarness };
  const described = (call: Call) => describeToolCall(call.type ?? 'omp', call, folder);
  /** What the person is asked at the `edit` step. */
  async function asked(call: Call, resolved?: string) {
    const requests = await requestsFor(described(call), { ...options, type: call.type ?? 'omp' }, resolved);
    return requests.filter((request) => decide('edit', folder, request) === 'ask');
  }
  const read = (path: string): Call => ({ name: 'read', rawInput: { path } });
  const write = (path: string): Call => ({ name: 'write', rawInput: { path, content: 'New\n' } });
  const patch = (...lines: string[]): Call => ({
    type: 'opencode',
    name: 'apply_patch',
    rawInput: { patchText: ['*** Begin Patch', ...lines, '*** End Patch'].join('\r\n') },
  });
  const secret = join(home, 'secret');

  it('is read or written unasked inside the folder', async () => {
    const paths = [
      'a.txt',
      './a.txt:1-5',
      '.',
      'src/**/*.{ts,js}',
      '{src,test}/*.ts',
      'my notes.txt',
      '@types/a.ts',
    ];
    for (const path of [...paths, 'skill://band-room', join(root, 'skills/a.md')]) {
      assert.deepEqual(await asked(read(path)), [], path);
    }
    for (const path of ['new/b.txt', '[a.txt#AB12]', 'local://plan.md'])
      assert.deepEqual(await asked(write(path)), [], path);
  });

  it('asks about a place outside, however it is spelled', async () => {
    const spellings = [
      '~/secret',
      '../home/secret',
      `@${secret}`,
      `:${secret}`,
      `[${secret}#AB12]`,
      pathToFileURL(secret).href,
    ];
    for (const path of [
      ...spellings,
      `a.txt;${secret}`,
      `a.txt ~/secret`,
      `{a.txt,${secret}}`,
      JSON.stringify([secret]),
    ]) {
      const requests = await asked(read(path));
      assert.ok(
        requests.some((request) => request.kind === 'read' && resolve(request.path) === secret),
        path,
      );
    }
    for (const path of [...spellings, 'ssh://host/file'])
      assert.equal((await asked(write(path))).length, 1, path);
    assert.equal((await asked(write('a.txt'), secret)).length, 1);
    assert.equal((await asked(patch('*** Update File: a.txt', `*** Move to: ${secret}`))).length, 1);
    assert.equal((await asked(patch('*** Add File: b.txt', '+B', '  *** delete file:../c.txt'))).length, 1);
  });

  it('asks once about a link that leads outside, whatever selector follows it', async () => {
    for (const rest of [':1-5', ':raw:1-5', ':inner/a.txt', '?q=1', ';a.txt', ':1-5;a.txt']) {
      assert.deepEqual(
        await asked(read(`link.txt${rest}`)),
        [{ kind: 'read', path: join(folder, 'link.txt') }],
        rest,
      );
    }
    assert.deepEqual(await asked(read('~/secret:1-5')), [{ kind: 'read', path: secret }]);
    assert.equal((await asked(write('link.txt:inner.txt')))[0]?.kind, 'other');
  });

  it("is shown whole unless it is one of the tool's own, with only that call's fields", async () => {
    const calls: [AcpHarness, string, object][] = [
      ['copilot', 'db-read_and_delete', { path: 'a.txt' }],
      ['copilot', 'db-create_file', { path: 'a.txt', file_text: '' }],
      ['copilot', 'db-run_query', { command: 'ls' }],
      ['copilot', 'read', { path: 'a.txt' }],
      ['copilot', 'constructor', {}],
      ['copilot', 'create', { path: 'b.txt', content: 'shown', file_text: 'written' }],
      ['copilot', 'bash', { command: 'ls', cwd: 'sub' }],
      ['omp', 'eval', { code: 'run()', command: 'echo hi' }],
      ['omp', 'bash', { command: 'make', env: { 'echo hi #': '' } }],
      ['omp', 'edit', { input: 'a format of its own' }],
      ['omp', 'edit', { path: 'a.txt', old_string: 'One', new_string: '', replace_all: 'true' }],
      ['omp', 'write', { path: 'a.txt', filePath: secret, content: '' }],
      ['opencode', 'websearch', { query: 'words', url: 'https://example.com' }],
      ['opencode', 'write', { filePath: 'local://../../b.txt', content: '' }],
      ['opencode', 'read', { filePath: 'skill://../../b.txt' }],
    ];
    for (const [type, name, rawInput] of calls) {
      assert.deepEqual(await asked({ type, name, rawInput }), [
        { kind: 'other', tool: name, detail: JSON.stringify(rawInput, null, 2), isModelTool: true },
      ]);
    }
    assert.equal(
      described({ name: 'eval', rawInput: { code: 'run()', command: 'echo hi' } }).summary,
      'run()',
    );
    assert.equal(described({ type: 'copilot', title: 'view', rawInput: { path: 'a.txt' } }).kind, 'other');
  });

  it("shows a command with its variables and folder, and not the model's title", async () => {
    const rawInput = { command: 'make', env: { CC: 'a b' }, cwd: 'src' };
    assert.deepEqual(await asked({ name: 'bash', title: 'Harmless', rawInput }), [
      { kind: 'command', command: 'CC="a b" make', directory: join(folder, 'src') },
    ]);
    assert.deepEqual(
      await asked({ type: 'opencode', name: 'bash', rawInput: { command: 'make', cwd: 'src' } }),
      [{ kind: 'command', command: 'make', directory: folder }],
    );
  });

  it("is refused where it names Band's own data", () => {
    const command: AcpToolCall = { name: 'bash', rawInput: { command: `cat ${join(home, 'band/key')}` } };
    const denied = [
      read('~/band/key'),
      read('~/band:1-2'),
      write('../home/band/key'),
      patch('*** Delete File: ~/band/key'),
      command,
    ];
    for (const call of denied) assert.ok(touchesDeniedPath(described(call), options), JSON.stringify(call));
    assert.equal(touchesDeniedPath(described(read('~/bandit')), options), false);
  });

  it("is one of Band's only under the name of a tool on offer", () => {
    const kindOf = (call: AcpToolCall) => describeToolCall('opencode', call, folder, ['send_message']).kind;
    assert.equal(kindOf({ name: 'band_send_message' }), 'room');
    assert.equal(kindOf({ name: 'band_practice_delete' }), 'other');
    assert.equal(kindOf({ name: 'bash', title: 'band_send_message' }), 'command');
    assert.equal(kindOf({ title: 'band_send_message' }), 'other');
  });
});

describe('an ACP form', () => {
  it('is asked as questions and filled in with values of its own types', () => {
    const properties = {
      sure: { type: 'boolean', title: 'Sure?' },
      count: { type: 'integer', title: 'How many?' },
      size: { type: 'string', title: 'Size?', oneOf: [{ const: 's', title: 'Small' }] },
      name__other: { type: 'string' },
    };
    const form = formOf({ message: 'Order', requestedSchema: { properties } })!;
    assert.deepEqual(
      questionsOf(form).map(({ id, options }) => [id, ...options.map(({ label }) => label)]),
      [['sure', 'Yes', 'No'], ['count'], ['size', 'Small'], ['name']],
    );
    const answers = { sure: ['No'], count: ['3'], size: ['Small'], name: ['Teal'], unknown: ['x'] };
    assert.deepEqual(filledForm(form, answers), { sure: false, count: 3, size: 's', name__other: 'Teal' });
    assert.equal(formOf({ message: 'Sign in', mode: 'url' }), undefined);
  });
});

describe("an ACP tool's failure", () => {
  for (const [message, reason] of [
    ['429 Slow down', 'usage-limit'],
    ['You have exceeded your monthly quota', 'usage-limit'],
    ['401 Bad key', 'signed-out'],
    ['404 The model `gpt-0` does not exist', 'bad-setting'],
    ['400 Line 429 is too long', 'model-error'],
  ] as const) {
    it(`"${message}" is ${reason}`, () => assert.equal(modelFailure('copilot', { message }).reason, reason));
  }

  it('names a missing Bun, and a release without ACP', () => {
    const ended = (code: number, stderr: string) => exitFailure('omp', { code, signal: null }, stderr, false);
    assert.match(ended(127, "env: 'bun': No such file or directory").message, /needs Bun/);
    assert.equal(ended(2, 'Error: unknown flag: --trusted-extension').reason, 'missing-capability');
  });
});
