/** How the ACP adapter reads tool calls, forms and failures, for the many cases that need no real tool. */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { exitFailure, modelFailure } from '../../server/harness/acp/failures.ts';
import type { LaunchOptions } from '../../server/harness/acp/profile.ts';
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
  });
  after(() => rmSync(root, { recursive: true }));

  const described = (call: AcpToolCall) => describeToolCall('omp', call, folder);
  /** What the person is asked at the `edit` step. */
  async function asked(call: AcpToolCall, resolved?: string) {
    const requests = await requestsFor(described(call), options, resolved);
    return requests.filter((request) => decide('edit', folder, request) === 'ask');
  }
  const read = (path: string): AcpToolCall => ({ kind: 'read', rawInput: { path } });
  const write = (path: string): AcpToolCall => ({ kind: 'edit', rawInput: { path, content: 'New\n' } });
  const patch = (...lines: string[]): AcpToolCall => ({
    kind: 'edit',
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

  it('asks about an edit that it cannot read for certain', async () => {
    const inputs = [
      { input: 'a format of its own' },
      { path: 'a.txt', filePath: secret, content: '' },
      { path: 'a.txt', content: 'Two\n', old_string: 'One', new_string: 'One' },
    ];
    for (const rawInput of inputs) assert.equal((await asked({ kind: 'edit', rawInput }))[0]?.kind, 'other');
  });

  it("shows a command with its variables and folder, and not the model's title", async () => {
    const rawInput = { command: 'make', env: { CC: 'a b' }, cwd: 'src' };
    assert.deepEqual(await asked({ kind: 'execute', title: 'Harmless', rawInput }), [
      { kind: 'command', command: 'CC="a b" make', directory: join(folder, 'src') },
    ]);
  });

  it("is refused where it names Band's own data", () => {
    const command: AcpToolCall = { kind: 'execute', rawInput: { command: `cat ${join(home, 'band/key')}` } };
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
    assert.equal(kindOf({ title: 'band_send_message', kind: 'other' }), 'room');
    assert.equal(kindOf({ title: 'band_practice_delete', kind: 'other' }), 'other');
    assert.equal(kindOf({ title: 'band_send_message', kind: 'execute' }), 'command');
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
