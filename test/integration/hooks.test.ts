/** The installed hooks, `band notify` and `band status`, with the real Claude Code run outside Band. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as protocol from '../../server/protocol/index.ts';
import { type Band, createBand } from '../rig/band.ts';
import { hold, runCommand, say } from '../rig/model/steps.ts';
import { RunningCommand } from '../rig/running-command.ts';

describe("Claude Code's hooks", () => {
  let band: Band;
  const started: RunningCommand[] = [];
  beforeEach(async () => (band = await createBand({ tools: ['claude-code'] })));
  afterEach(async () => {
    for (const command of started) command.signal('SIGKILL');
    await Promise.all(started.splice(0).map(({ finished }) => finished));
    await band.dispose();
  });

  const settingsFile = () => join(band.home, '.claude', 'settings.json');
  const event = (fields = {}) =>
    JSON.stringify({ session_id: 'one', cwd: band.project.path, hook_event_name: 'Stop', ...fields });
  const status = async (environment = {}) =>
    (await band.run(['status', '--json'], { environment })).events[0]!;
  const reportsIn = (home: string) => {
    const folder = join(home, 'hooks', 'runs');
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return names.map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  };

  function claude(words: string[], environment = {}): RunningCommand {
    const place = { cwd: band.project.path, env: { ...band.environment, ...environment } };
    const command = new RunningCommand(['claude', '--print', ...words], place);
    started.push(command);
    return command;
  }

  /** Returns a wait for the activities that the server has last told of. */
  async function followStatus(): Promise<(...wanted: string[]) => Promise<void>> {
    const client = await band.connect();
    const changes = new EventEmitter();
    let { runs } = await client.request(protocol.getWorkspaceStatus, { folder: band.project.path });
    client.on(protocol.workspaceStatusChanged, (next) => changes.emit('change', (runs = next.runs)));
    return async (...wanted) => {
      const signal = AbortSignal.timeout(30_000);
      const told = () => runs.map(({ activity }) => activity);
      while (!isDeepStrictEqual(told(), wanted)) {
        await once(changes, 'change', { signal }).catch(() => assert.deepEqual(told(), wanted));
      }
    };
  }

  it('follow a real run through a permission, an interrupt and a kill', async () => {
    const until = await followStatus();
    assert.match((await band.run(['hooks', 'install'])).stdout, /^Installed the hooks in .*settings\.json/);
    const [first, second] = [hold(runCommand('touch made')), hold(say('Made.'))];
    const [third, fourth] = [hold(say('Interrupted.')), hold(say('Killed.'))];
    band.model.script('', [first, second, third, fourth]);
    const streams = ['--input-format=stream-json', '--output-format=stream-json', '--verbose'];
    const run = claude([...streams, '--permission-mode=default', '--permission-prompt-tool=stdio']);
    const send = (line: object) => run.write(`${JSON.stringify(line)}\n`);
    const prompt = () => send({ type: 'user', message: { role: 'user', content: 'A private prompt' } });

    prompt();
    await until('working');
    assert.equal((await status()).status, 'working');
    first.release();
    const { request_id, request } = await run.waitForEvent('control_request');
    await until('permission');
    assert.match((await band.run(['status'])).stdout, /^Needs attention: .*Asks for permission/s);
    assert.doesNotMatch(reportsIn(band.bandHome).join(), /private|touch/);
    const response = { behavior: 'allow', updatedInput: request.input };
    send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
    await until('working');
    second.release();
    await until('finished');
    assert.match((await band.run(['status', '--dismiss'])).stdout, /^Idle: /);
    await until();

    prompt();
    await Promise.all([third.reached, until('working')]);
    send({ type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } });
    await until('stopped');

    prompt();
    await Promise.all([fourth.reached, until('working')]);
    run.signal('SIGKILL');
    await until();
  });

  it("report a run that ended while no server ran, and none of Band's own sessions", async () => {
    await band.run(['hooks', 'install']);
    await band.run(['agent', 'add', 'Engineer', '--harness', 'claude-code']);
    band.model.respond('', () => say('Done.'));
    assert.equal((await band.run(['run', 'Say done'])).code, 0);
    assert.deepEqual(reportsIn(band.bandHome), []);
    await band.run(['server', 'stop']);

    const run = claude(['Say done']);
    run.end();
    await run.finished;
    assert.equal((await band.run(['server', 'status', '--json'])).events[0]?.running, false);
    const { runs, rooms, ...rest } = await status();
    assert.deepEqual(rest, {
      type: 'status',
      folder: band.project.path,
      status: 'needs-attention',
      hooks: 'installed',
    });
    assert.deepEqual(
      [runs.length, runs[0].activity, rooms.length, rooms[0].state],
      [1, 'finished', 1, 'quiet'],
    );

    const removed = await band.run(['hooks', 'remove', '--json']);
    const file = settingsFile();
    assert.deepEqual(removed.events, [
      { type: 'hooks', installed: false, state: 'absent', file, changed: true },
    ]);
    assert.equal(fs.existsSync(file), false);
    fs.writeFileSync(file, '{,}');
    const refused = await band.run(['hooks', 'install']);
    assert.deepEqual([refused.code, refused.stdout], [2, '']);
    assert.match(refused.stderr, /settings\.json, line 1: /);
  });

  it('need no PATH and no package, and do nothing once their home is gone', async () => {
    const environment = { BAND_HOME: join(band.root, `the owner's "$home" é`) };
    await band.run(['hooks', 'install'], { environment });
    await band.run(['server', 'stop'], { environment });
    for (const gone of [band.packageRoot, join(environment.BAND_HOME, 'runtime')])
      fs.rmSync(gone, { recursive: true });
    const { command } = JSON.parse(fs.readFileSync(settingsFile(), 'utf8')).hooks.Stop[0].hooks[0];
    assert.match(command, /\/band notify$/);
    const runHook = (env: Record<string, string>) => {
      const input = event({ last_assistant_message: 'x'.repeat(500_000) });
      const { status, stdout, stderr, error } = spawnSync('/bin/sh', ['-c', command], {
        env,
        input,
        encoding: 'utf8',
      });
      assert.deepEqual([status, stdout, stderr, error], [0, '', '', undefined]);
    };

    runHook({ PATH: '/nowhere', NODE_OPTIONS: '--require=./missing' });
    assert.equal(reportsIn(environment.BAND_HOME).length, 1);
    fs.rmSync(environment.BAND_HOME, { recursive: true });
    runHook(band.environment);
    assert.equal(fs.existsSync(environment.BAND_HOME), false);
  });

  it('`band notify` is silent and succeeds whatever it is given, with none of the other commands loaded', async () => {
    const chunks = join(band.packageRoot, 'dist', 'terminal');
    for (const name of fs.readdirSync(chunks)) {
      if (/node_modules\//.test(fs.readFileSync(join(chunks, name), 'utf8'))) fs.rmSync(join(chunks, name));
    }
    assert.doesNotMatch(
      fs.readFileSync(join(chunks, '..', 'server', 'notify.cjs'), 'utf8'),
      /node_modules\//,
    );
    const assertSilent = async (finished: RunningCommand['finished']) => {
      const { code, stdout, stderr } = await finished;
      assert.deepEqual([code, stdout, stderr], [0, '', '']);
    };

    for (const input of ['', 'null', '{"cwd":', Buffer.from([255, 0, 254]), event({ cwd: 7 })]) {
      await assertSilent(band.run(['notify', '--help', 'extra'], { input }));
    }
    await assertSilent(band.start(['notify']).finished);
    await assertSilent(band.startOnTerminal(['notify']).finished);
    for (const environment of [{ BAND_SESSION: 'own' }, { BAND_HOME: undefined, HOME: '/dev/null' }]) {
      await assertSilent(band.run(['notify'], { input: event(), environment }));
    }
    assert.deepEqual(fs.readdirSync(band.bandHome), []);

    const unclosed = band.start(['notify']);
    unclosed.write(`\ufeff${event({ session_id: 'unclosed' })}\r\n`);
    await assertSilent(unclosed.finished);
    const huge = event({ session_id: 'huge', hook_event_name: 'PostToolUse', tool_input: 'x'.repeat(100e6) });
    await assertSilent(band.run(['notify'], { input: Buffer.from(huge) }));
    const cut = event({ session_id: 'cut', last_assistant_message: 'Half of it' }).slice(0, -5);
    await assertSilent(band.run(['notify'], { input: cut }));
    const recorded = reportsIn(band.bandHome).map((text) => String(JSON.parse(text).sessionId));
    assert.deepEqual(recorded.sort(), ['cut', 'huge', 'unclosed']);
    assert.deepEqual(fs.readdirSync(band.bandHome), ['hooks']);
  });
});
