/** `band run` through pipes, with the commands that act on its room from outside. */
import assert from 'node:assert/strict';
import { approvalChanged, watchServer } from '../../../client/sdk/index.ts';
import { type Band, createBand, type JsonLine } from '../../rig/band.ts';
import { fail, hold, rawTool, roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';

const spoken = (events: JsonLine[]) =>
  events.filter(({ type }) => type === 'message').map(({ from, text }) => `${from}: ${text}`);

describe('band run', () => {
  let band: Band;
  beforeEach(async () => (band = await createBand()));
  afterEach(() => band.dispose());

  it('makes a team, and prints the room first and the result last', async () => {
    band.model.script('You are Architect,', [say('Nothing to do.')]);
    const input = Buffer.from('\ufeffLook é\r\naround\r\n', 'utf16le');
    const { code, events, stderr } = await band.run(['run', '-', '--json'], { input });

    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    assert.deepEqual(
      events.map(({ type }) => type),
      ['room', 'team', 'message', 'message', 'result'],
    );
    assert.deepEqual(spoken(events), ['user: Look é\naround', 'Architect: Nothing to do.']);
    assert.deepEqual(events[2]?.mentions, ['Architect']);
    assert.equal(events.at(-1)?.status, 'finished');
    assert.ok(events.at(-1)?.costUsd > 0);
    assert.deepEqual((await band.run(['log', events[0]?.id, '--json'])).events, events.slice(2, 4));
  });

  describe('with one Engineer', () => {
    beforeEach(() => band.run(['agent', 'add', 'Engineer', '--harness', 'claude-code']));

    it('prints only its own messages in an old room, and one that waited is answered', async () => {
      band.model.script('', [say('One.'), say('Two.'), say('Three.')]);
      const first = await band.run(['run', 'First']);
      const room = /^Room (\w{8}) with Engineer$/m.exec(first.stdout)?.[1] ?? assert.fail(first.stdout);
      assert.match(
        first.stdout,
        /^Engineer → user\n {2}One\.\n\nFinished · [\d. mins]+ · <?\$0\.\d\d\nCarry on with/m,
      );

      const second = await band.run(['run', 'Second', '--room', room, '--json']);
      assert.deepEqual(spoken(second.events), ['user: Second', 'Engineer: Two.']);

      assert.match(
        (await band.run(['send', room, 'Third'])).stdout,
        new RegExp(`waits[^]*band run --room ${room}`),
      );
      assert.match((await band.run(['rooms'])).stdout, new RegExp(`^${room} +waiting .* First `, 'm'));
      assert.deepEqual(spoken((await band.run(['run', '--room', room, '--json'])).events), [
        'Engineer: Three.',
      ]);
      assert.equal((await band.run(['log', room])).stdout.match(/ → /g)?.length, 6);
    });

    it('prints closing text that was not posted, before the result', async () => {
      const steps = [
        roomTool('send_message', { content: 'Starting.', mentions: ['user'] }),
        say('The report.'),
      ];
      band.model.script('', [...steps, ...steps]);
      const { events } = await band.run(['run', 'Work', '--json']);
      assert.deepEqual(
        events.filter(({ text }) => text).map(({ type, text }) => `${type}: ${text}`),
        ['message: Work', 'message: Starting.', 'text: The report.'],
      );
      assert.equal(events.at(-1)?.type, 'result');
      assert.match((await band.run(['run', 'Work'])).stdout, /Engineer: The report\.\n\nFinished/);
    });

    it('says when a finished room never answered', async () => {
      band.model.script('', [roomTool('no_reply'), say('Nothing to add.')]);
      const { code, events, stderr } = await band.run(['run', 'Work', '--json']);
      assert.deepEqual([code, stderr], [0, `band: ${events.at(-1)?.detail}\n`]);
    });

    it('prints the end of an older approval that it denies on taking over', async () => {
      const turn = hold(runCommand('touch later'));
      band.model.script('', [turn, say('I may not.')]);
      const room = (await band.run(['run', 'Work', '--detach', '--json'])).events[0]?.id;
      const watcher = await band.connect();
      await watcher.request(watchServer, {});
      const asked = new Promise((resolve) =>
        watcher.on(approvalChanged, ({ approval }) => resolve(approval.id)),
      );
      turn.release();
      const approvalId = await asked;

      const { code, events } = await band.run(['run', '--room', room.slice(0, 8), '--json']);
      const ended = events.filter(({ type }) => type === 'approval-ended');
      assert.deepEqual(
        [code, ...ended.map(({ id, decision, by }) => [id, decision, by])],
        [3, [approvalId, 'deny', 'policy']],
      );
    });

    it('refuses a mistyped name before there is a room', async () => {
      const { code, stdout, stderr } = await band.run(['run', 'Work', '--with', 'Enginer', '--json']);
      assert.deepEqual({ code, stdout }, { code: 2, stdout: '' });
      assert.match(stderr, /Enginer.*Engineer/);
    });

    it('denies by default, and says how to allow', async () => {
      band.model.script('', [writeFile('new.txt', 'new\n'), say('I may not.')]);
      const { code, stdout } = await band.run(['run', 'Write']);
      assert.deepEqual([code, band.project.exists('new.txt')], [3, false]);
      assert.match(stdout, /new\.txt \(denied by --approve none\)[^]*--approve ask/);
    });

    it('allows with --approve all', async () => {
      band.model.script('', [writeFile('new.txt', 'new\n'), say('Written.')]);
      const { code, events } = await band.run(['run', 'Write', '--approve', 'ALL', '--json']);
      assert.deepEqual([code, band.project.read('new.txt')], [0, 'new\n']);
      const approvals = events.filter(({ type }) => type.startsWith('approval'));
      assert.deepEqual(
        approvals.map(({ type, decision, by }) => [type, decision, by]),
        [['approval-ended', 'allow', 'policy']],
      );
    });

    it('waits for band deny and band approve, whose rule can be listed and revoked', async () => {
      band.model.script('', [runCommand('touch one'), runCommand('touch two'), say('Done.')]);
      const run = band.start(['run', 'Touch', '--approve', 'ask']);
      const one = /band approve (\S+)/.exec(await run.waitForLine(/band approve/))?.[1] ?? '';
      assert.match((await band.run(['approvals'])).stdout, /Engineer wants to run.*\n│ +touch one/);
      assert.equal((await band.run(['deny', one, '--reason', 'Use another name'])).code, 0);
      assert.equal((await band.run(['approve', one])).code, 2);

      await run.waitForLine(/│ +touch two/);
      const [two] = (await band.run(['approvals', '--json'])).events;
      assert.equal((await band.run(['approve', two?.id, '--always'])).code, 0);
      assert.equal((await run.finished).code, 0);
      assert.deepEqual([band.project.exists('one'), band.project.exists('two')], [false, true]);
      assert.match(band.model.requests.at(-1)?.toolResults[0] ?? '', /Use another name/);

      const [rule] = (await band.run(['approvals', '--rules', '--json'])).events;
      assert.deepEqual([rule?.covers, rule?.folder], [two?.covers, band.project.path]);
      await band.run(['approvals', '--revoke', rule?.id]);
      assert.deepEqual((await band.run(['approvals', '--rules', '--json'])).events, []);
    });

    it('takes the answer to a question from band approve', async () => {
      const options = ['Red', 'Green'].map((label) => ({ label, description: label }));
      const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
      band.model.script('', [rawTool('AskUserQuestion', { questions }), say('Done.')]);
      const run = band.start(['run', 'Paint', '--approve', 'ask', '--json']);
      const { id } = await run.waitForEvent('approval');
      assert.match(
        (await band.run(['approve', id])).stderr,
        /one --answer for each question[^]*Which colour/,
      );
      await band.run(['approve', id, '--answer', '2']);
      assert.equal((await run.finished).code, 0);
      assert.match(band.model.requests.at(-1)?.latestInput ?? '', /Green/);
    });

    it('fails with the reason, and retries with --room', async () => {
      band.model.script('', [fail(400, 'The model is unwell'), say('Better.')]);
      const failed = await band.run(['run', 'Work', '--json']);
      assert.deepEqual([failed.code, failed.events.at(-1)?.status], [1, 'failed']);
      assert.match(failed.stderr, /The model is unwell/);
      const room = failed.events[0]?.id;
      assert.match((await band.run(['rooms'])).stdout, / failed .*\n {2}.*The model is unwell/);
      assert.match(
        (await band.run(['log', room])).stdout,
        /Work\n\nRoom state: failed\n {2}.*The model is unwell/,
      );
      const logged = await band.run(['log', room.slice(0, 8), '--json']);
      assert.deepEqual(
        logged.events.map(({ type }) => type),
        ['message'],
      );
      assert.match(logged.stderr, /^band: Room state: failed\n {2}.*The model is unwell/);

      const retried = await band.run(['run', '--room', room, '--json']);
      assert.deepEqual([retried.code, spoken(retried.events)], [0, ['Engineer: Better.']]);
      assert.match((await band.run(['log', room])).stdout, /Better\.\n$/);
    });

    it('detaches, and leaves approvals to be asked', async () => {
      const turn = hold(runCommand('touch later'));
      band.model.script('', [turn, say('Done.')]);
      const { code, events } = await band.run(['run', 'Work', '--detach', '--json']);
      assert.deepEqual(
        [code, ...events.map(({ type, status }) => status ?? type)],
        [0, 'room', 'message', 'detached'],
      );

      const watcher = await band.connect();
      await watcher.request(watchServer, {});
      const asked = new Promise((resolve) =>
        watcher.on(approvalChanged, ({ approval }) => resolve(approval.ending)),
      );
      turn.release();
      assert.equal(await asked, null);
      assert.deepEqual((await band.run(['stop', '--json'])).events, [
        { type: 'stopped', rooms: [events[0]?.id] },
      ]);
    });

    describe('in mid-turn', () => {
      async function startWorking() {
        const turn = hold(say('Done.'));
        band.model.script('', [turn]);
        const run = band.start(['run', 'Work', '--json']);
        const [{ id }] = await Promise.all([
          run.waitForEvent('room'),
          run.waitForEvent('message'),
          turn.reached,
        ]);
        return { run, turn, room: id as string };
      }

      for (const [signal, expected] of [
        ['SIGINT', 130],
        ['SIGTERM', 143],
        ['SIGHUP', 129],
      ] as const) {
        it(`stops its sessions on ${signal}`, async () => {
          const { run } = await startWorking();
          run.signal(signal);
          const { code, events } = await run.finished;
          assert.deepEqual(
            [code, events.at(-1)?.type, events.at(-1)?.status],
            [expected, 'result', 'stopped'],
          );
          assert.equal((await band.run(['server', 'status', '--json'])).events[0]?.sessions, 0);
        });
      }

      it('needs the person after band stop', async () => {
        const { run, room } = await startWorking();
        assert.match((await band.run(['stop', room])).stdout, /^Stopped room/);
        const { code, events } = await run.finished;
        assert.deepEqual([code, events.at(-1)?.status], [3, 'stopped']);
      });

      it('says how to carry on when the server is lost', async () => {
        const { run, room } = await startWorking();
        await band.killServer();
        const { code, events, stderr } = await run.finished;
        assert.deepEqual([code, events.at(-1)?.status, events.at(-1)?.costUsd], [1, 'failed', null]);
        assert.ok(stderr.includes(`band run --room ${room.slice(0, 8)}`), stderr);

        band.model.script('', [say('Done after all.')]);
        assert.equal((await band.run(['run', '--room', room])).code, 0);
      });

      it('only follows a room that another window hosts', async () => {
        const { run, turn, room } = await startWorking();
        const leaver = band.start(['run', '--room', room, '--json']);
        const follower = band.start(['run', '--room', room, '--approve', 'all', '--json']);
        await Promise.all([leaver.waitForEvent('following'), follower.waitForEvent('following')]);
        leaver.signal('SIGINT');
        assert.equal((await leaver.finished).events.at(-1)?.status, 'detached');

        turn.release();
        const [hosted, followed] = await Promise.all([run.finished, follower.finished]);
        assert.deepEqual([hosted.code, followed.code, spoken(followed.events)], [0, 0, ['Engineer: Done.']]);
        assert.match(followed.stderr, /^band: --approve all does not apply/);
      });

      it('ends quietly when its reader leaves', async () => {
        const { run, room } = await startWorking();
        run.child.stdout.destroy();
        await band.run(['send', room, 'More']);
        const { code, stderr } = await run.finished;
        assert.deepEqual({ code, stderr }, { code: 141, stderr: '' });
      });
    });
  });
});
