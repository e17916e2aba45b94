/** The commands that need no agent at work: their output, their errors and their exit codes. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { readBuild } from '../../../client/sdk/index.ts';
import { type Band, createBand } from '../../rig/band.ts';

describe('the band command', () => {
  let band: Band;
  afterEach(() => band.dispose());

  const json = async (...words: string[]) => {
    const { code, stderr, events } = await band.run([...words, '--json']);
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    return events;
  };
  const refuses = async (words: string[], message: RegExp, options?: Parameters<Band['run']>[1]) => {
    const { code, stdout, stderr } = await band.run(words, options);
    assert.deepEqual({ words, code, stdout }, { words, code: 2, stdout: '' });
    assert.match(stderr, message);
  };

  describe('with no coding tool', () => {
    beforeEach(async () => (band = await createBand({ tools: [] })));

    it('refuses wrong usage without starting a server', async () => {
      await refuses([], /Usage: band/);
      await refuses(['room'], /Did you mean rooms/);
      await refuses(['run'], /Give a task/);
      await refuses(['run', ' '], /task is empty/);
      await refuses(['run', 'fix', 'it'], /in quotes/);
      await refuses(['run', 'Work', '--approve', 'some'], /ask, all, none/);
      await refuses(['run', 'Work', '--max-idle-hops', '1.5'], /whole number/);
      await refuses(['run', '-'], /200,000 characters/, { input: 'x'.repeat(200_001) });
      await refuses(['agent', 'edit', 'Engineer'], /Say what to change/);
      await refuses(['approve', 'a1', '--session', '--always'], /cannot be used with/);
      await refuses(['stop', ''], /empty/);
      assert.deepEqual(fs.readdirSync(band.bandHome), []);
    });

    it('prints its version', async () => {
      assert.equal((await band.run(['--version'])).stdout, `${readBuild(band.packageRoot).version}\n`);
    });

    it("refuses all but doctor inside an agent's session", async () => {
      const environment = { BAND_SESSION: 'session' };
      for (const words of [
        ['approve', 'a1'],
        ['run', 'Work'],
        ['config', 'get'],
        ['server', 'stop'],
        ['lsp'],
      ]) {
        await refuses(words, /BAND_SESSION/, { environment });
      }
      assert.match((await band.run(['doctor'], { environment })).stdout, /Codex: not installed/);
    });

    it('starts, reports and stops the server', async () => {
      const stopped = [{ type: 'server', running: false, pid: null }];
      assert.deepEqual([await json('server', 'status'), await json('server', 'stop')], [stopped, stopped]);
      assert.deepEqual(fs.readdirSync(band.bandHome), []);

      await json('server', 'start');
      const [status] = await json('server', 'status');
      assert.deepEqual([status?.running, status?.pid], [true, await band.serverPid()]);
      assert.deepEqual(await json('server', 'stop'), stopped);
      await assert.rejects(fetch(status?.hubUrl));
      assert.deepEqual(await json('server', 'status'), stopped);
    });

    it('adds, lists, edits and removes agents', async () => {
      const [added] = await json(
        'agent',
        'add',
        'Reviewer',
        '--harness',
        'CODEX',
        '--role',
        'Consultant',
        '--model',
        'm1',
      );
      const fields = {
        name: 'Reviewer',
        harness: 'codex',
        role: 'consultant',
        permission: 'read-only',
        promptFile: null,
        skillsFolder: null,
        project: null,
        arguments: [],
      };
      assert.deepEqual(added, {
        type: 'agent',
        id: added?.id,
        ...fields,
        model: 'm1',
        effort: null,
        prompt: null,
      });
      assert.match(
        (await band.run(['agent', 'list'])).stdout,
        /^Reviewer +consultant +codex +read-only +m1 +default$/m,
      );
      await refuses(['agent', 'add', 'reviewer', '--harness', 'codex'], /reviewer/i);
      await refuses(['agent', 'add', 'two words', '--harness', 'codex'], /letters and digits/);
      await refuses(['agent', 'remove', 'Reveiwer'], /Reviewer/);

      await json('agent', 'edit', '@reviewer', '--name', 'Critic', '--model=', '--effort', 'High');
      assert.deepEqual(await json('agent', 'list'), [
        { ...added, name: 'Critic', model: null, effort: 'high' },
      ]);
      assert.equal((await band.run(['agent', 'remove', 'critic'])).stdout, 'Removed Critic.\n');
      assert.deepEqual(await json('agent', 'list'), []);
    });

    it('reads, changes and restores settings', async () => {
      const key = 'agents.reloadGraceSeconds';
      assert.equal((await json('config', 'set', key, '12'))[0]?.value, 12);
      assert.equal((await band.run(['config', 'get', key])).stdout, '12\n');
      await refuses(['config', 'set', key, 'soon'], /number of seconds/);
      await refuses(['config', 'get', 'colour'], /colour/);
      assert.equal((await band.run(['config', 'unset', key])).stdout, `${key} = 30\n`);
      assert.ok((await json('config', 'get', 'agents')).every((line) => line.key.startsWith('agents.')));
      assert.match((await band.run(['config', 'get'])).stdout, /^codingAgents\.codex\.model is not set$/m);
    });

    it('says so when there is nothing to show, and refuses unknown ids', async () => {
      assert.match((await band.run(['rooms'])).stdout, /No rooms yet/);
      assert.match((await band.run(['approvals'])).stdout, /No approval waits/);
      assert.deepEqual(await json('stop'), [{ type: 'stopped', rooms: [] }]);
      for (const words of [
        ['log', 'ffff'],
        ['send', 'ffff', 'Hello'],
        ['stop', 'ffff'],
        ['run', '--room', 'ffff', '--json'],
        ['approve', 'ffff'],
        ['deny', 'ffff'],
        ['approvals', '--revoke', 'ffff'],
      ]) {
        await refuses(words, /ffff/);
      }
    });

    it('fails doctor and run', async () => {
      const doctor = await band.run(['doctor']);
      const run = await band.run(['run', 'Work', '--json']);
      assert.deepEqual([doctor.code, run.code, run.stdout], [1, 1, '']);
      assert.match(doctor.stderr, /No coding tool is ready/);
      assert.match(run.stderr, /Claude Code[^]*Codex/);
    });

    it('has doctor say why the server cannot start', async () => {
      fs.writeFileSync(join(band.root, 'file'), '');
      const environment = { BAND_HOME: join(band.root, 'file', 'band') };
      const { code, events } = await band.run(['doctor', '--json'], { environment });
      assert.equal(code, 1);
      assert.match(events.find(({ ok }) => !ok)?.detail, /ENOTDIR.*set BAND_HOME/);
    });

    it('ends quietly when its reader has left', async () => {
      const command = band.start(['config', 'get']);
      command.child.stdout.destroy();
      const { code, stderr } = await command.finished;
      assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    });
  });

  it('passes doctor with one ready tool, and says what the other lacks', async () => {
    band = await createBand({ signedOut: ['claude-code'] });
    const tools = (await json('doctor')).filter(({ type }) => type === 'tool');
    assert.deepEqual(
      tools.map(({ harness, status }) => `${harness} ${status}`),
      [
        'claude-code signed-out',
        'codex ready',
        'copilot not-installed',
        'omp not-installed',
        'opencode not-installed',
      ],
    );
  });
});
