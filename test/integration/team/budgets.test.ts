/** Budgets, with real tools whose scripted model reports what each request used. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  deleteRoom,
  getBudgets,
  harnessTitles,
  resumeRoom,
  roomCost,
  setBudgets,
  setPrice,
} from '../../../server/protocol/index.ts';
import {
  hold,
  roomTool,
  runCommand,
  say,
  together,
  withUsage,
  writeFile,
  type Reply,
} from '../../rig/model/steps.ts';
import {
  ARCHITECT,
  architect,
  CONSULTANT,
  consultant,
  ENGINEER,
  engineer,
  heardBy,
  longCommand,
  openWindow,
  useTeams,
  watchRoom,
} from '../../rig/team.ts';
import { crashTools, sessionProcesses, untilGone } from '../../rig/tool-processes.ts';

const pricedEngineer = { ...engineer, model: 'gpt-5.5', permission: 'full' } as const;

/** At the $5 that a million input tokens of gpt-5.5 cost. */
function costing(usd: number, reply: Reply): Reply {
  return withUsage(reply, { inputTokens: usd * 200_000, cachedInputTokens: 0, outputTokens: 0 });
}

describe('budgets', () => {
  const makeTeam = useTeams();

  it('allow $1.00 no fourth turn at $0.40, also after a restart, until they are raised', async () => {
    const band = await makeTeam([pricedEngineer]);
    band.model.respond(ENGINEER, (request) => costing(0.4, say(`Did ${heardBy(request).join()}.`)));
    const first = await (await openWindow(band)).start('one', { budget: { usd: 1 } });
    const roomId = first.id;
    await first.rest();
    for (const text of ['two', 'three']) {
      await first.send(text);
      assert.equal((await first.rest()).status, 'finished');
    }
    assert.equal(first.messages().at(-1)!.text, 'Did three.');

    await first.send('four');
    const id = roomId.slice(0, 8);
    const detail =
      'Engineer paused. This room has reached its budget: $1.20 spent of $1.00. ' +
      `Raise it with \`band budget ${id} --usd N\`, or go on with \`band run --room ${id} --budget N\`.`;
    assert.equal((await first.rest()).detail, detail);

    await band.killServer();
    const { client } = await openWindow(band);
    const room = await watchRoom(client, roomId);
    await client.request(resumeRoom, { roomId });
    const again = await room.rest();
    assert.deepEqual([again.status, again.detail], ['paused', detail]);
    assert.equal(room.view.room.budgets?.room?.reached, true);
    await client.request(setBudgets, { roomId, room: { usd: 1.2 } });
    assert.match((await room.rest()).detail!, /\$1\.20 spent of \$1\.20/);
    for (const bad of [{ usd: 0 }, { usd: -1 }, { usd: Number.NaN }, { usd: 2e6 }, { tokens: 1.5 }])
      await assert.rejects(client.request(setBudgets, { roomId, room: bad }), /Invalid room\.(usd|tokens)/);
    assert.deepEqual((await client.request(getBudgets, { roomId })).room?.limit, { usd: 1.2 });
    assert.equal(band.model.requests.length, 3);

    await band.run(['stop', id]);
    await client.request(setBudgets, { roomId: id, room: { usd: 2 } });
    assert.equal((await room.rest()).status, 'waiting');
    await client.request(resumeRoom, { roomId });
    assert.equal((await room.rest()).status, 'finished');
    assert.equal(room.messages().at(-1)!.text, 'Did four.');
    assert.equal(band.model.requests.length, 4);
  });

  it('cut a tool loop off before its next request, and let a message that is paid for through', async () => {
    const band = await makeTeam([architect]);
    const { client, start } = await openWindow(band);
    band.model.respond(ARCHITECT, () => together(say('Looking.'), roomTool('read_room')));
    const room = await start('Look around', { budget: { tokens: 3000 } });
    const roomId = room.id;
    const { status, detail, cost } = await room.rest();
    assert.equal(status, 'paused');
    assert.match(detail!, /3,150 tokens used of 3,000\. Raise it with `band budget \w{8} --tokens N`\.$/);
    assert.equal(band.model.requests.length, 3);
    assert.deepEqual([cost.tokens, cost.uncountedTurns], [3150, 0]);

    band.model.script(ARCHITECT, [roomTool('send_message', { content: 'Found it.', mentions: ['user'] })]);
    await client.request(setBudgets, { roomId, room: { tokens: 4000 } });
    assert.equal((await room.rest()).status, 'paused');
    assert.equal(room.messages().at(-1)!.text, 'Found it.');
    assert.equal(band.model.requests.length, 4);

    // Claude Code names dollars only as a turn ends, so until then the price table has to agree with it.
    await client.request(setBudgets, { roomId, room: { usd: (cost.knownUsd / 3) * 5.5 } });
    assert.match((await room.rest()).detail!, /spent of/);
    assert.equal(band.model.requests.length, 6);
  });

  for (const harness of ['codex', 'copilot', 'omp', 'opencode'] as const) {
    it(`cut a tool loop off on ${harnessTitles[harness]}`, async () => {
      const band = await makeTeam([{ ...architect, harness }], { tools: [harness] });
      const look = (limit: number) => roomTool('read_room', { limit });
      band.model.script(ARCHITECT, [look(1), look(2), look(3), hold(say('Too late.'))]);
      const room = await (await openWindow(band)).start('Look around', { budget: { tokens: 3000 } });
      const { status, cost } = await room.rest();
      assert.deepEqual([status, cost.tokens], ['paused', 3150]);
      // The other two do not wait for Band, and may have begun a request that is then cancelled.
      if (harness === 'omp' || harness === 'opencode')
        assert.deepEqual([band.model.requests.length, cost.uncountedTurns], [3, 0]);
    });
  }

  it("hold back a message that had joined a turn, and Band's own return of a failed check", async () => {
    const band = await makeTeam([pricedEngineer]);
    const { client, start } = await openWindow(band);
    const long = longCommand(band);
    band.model.script(ENGINEER, [costing(0.5, runCommand(long.text))]);
    const room = await start('Paint it', { checks: ['grep green paint.txt'] });
    const roomId = room.id;
    await long.started();
    await room.send('Green, please');
    await room.until(() => room.messages()[1]?.receipts[0]?.state === 'in-turn');
    await client.request(setBudgets, { roomId, room: { usd: 0.5 } });
    assert.match((await room.rest()).detail!, /\$0\.50 spent of \$0\.50/);

    band.model.script(ENGINEER, [costing(0.1, writeFile('paint.txt', 'red\n')), costing(0.4, say('Done.'))]);
    await client.request(setBudgets, { roomId, room: { usd: 1 } });
    assert.match((await room.rest()).detail!, /\$1\.00 spent of \$1\.00/);
    assert.deepEqual(heardBy(band.model.requests[1]!).slice(-2), ['Paint it', 'Green, please']);
    assert.equal(band.model.requests.length, 3);

    band.model.script(ENGINEER, [runCommand('echo green > paint.txt'), say('Now green.')]);
    await client.request(setBudgets, { roomId, room: { usd: 2 } });
    assert.equal((await room.rest()).status, 'finished');
    assert.match(band.model.requests[3]!.latestInput, /grep green paint\.txt/);
  });

  it("keep a crashed turn's dollars, where only its tool knows the price", async () => {
    const band = await makeTeam([{ ...engineer, harness: 'omp', permission: 'full' }], { tools: ['omp'] });
    const long = longCommand(band);
    const sixtyCents = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 40_000 };
    const replies = [runCommand(long.text), roomTool('read_room')];
    band.model.script(ENGINEER, [...replies.map((reply) => withUsage(reply, sixtyCents)), say('Too late.')]);
    const room = await (await openWindow(band)).start('Work', { budget: { usd: 1 } });
    await long.started();
    await room.until((view) => view.room.budgets?.room?.spent.usd === 0.6);
    crashTools(band);
    const { detail, cost } = await room.rest();
    assert.match(detail!, /\$1\.20 spent of \$1\.00/);
    assert.deepEqual([band.model.requests.length, cost.usd, cost.uncountedTurns], [2, null, 1]);
  });

  it('are not left behind by a Claude Code whose server is killed', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    const long = longCommand(band);
    band.model.script(ENGINEER, [runCommand(long.text), say('Nobody counts this.')]);
    await (await openWindow(band)).start('Work', { budget: { usd: 1 } });
    await long.started();
    const processes = sessionProcesses(band);
    await band.killServer();
    writeFileSync(long.releaseFile, '');
    await Promise.all(processes.map(untilGone));
    assert.equal(band.model.requests.length, 1);
  });

  it('stop two agents that spend at once, and let both go on with a message to one on the next day', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }, consultant]);
    // These two zones never have the same date.
    const restartIn = async (TZ: string) => {
      await band.killServer();
      await band.run(['server', 'start'], { environment: { TZ } });
    };
    await restartIn('Etc/GMT+12');
    await band.run(['budget', '--day', '--tokens', '3000']);
    const long = longCommand(band);
    band.model.script(ENGINEER, [runCommand(long.text), say('Built.')]);
    const afterTheCommand = () => long.started().then(() => roomTool('read_room'));
    const advice = withUsage(say('Advised.'), { inputTokens: 10, cachedInputTokens: 0 });
    band.model.script(CONSULTANT, [afterTheCommand, roomTool('read_room'), advice]);

    const paused = await band.run(['run', '@Engineer @Consultant look', '--json']);
    assert.equal(paused.code, 3);
    const roomId = paused.events[0]!.id;
    for (const name of ['Engineer', 'Consultant'])
      assert.ok(paused.stdout.includes(`${name} paused. This machine has reached its daily budget: 3,150`));
    await untilGone(await long.started());
    assert.equal((await band.run(['run', '--room', roomId, '@Consultant please'])).code, 3);
    assert.equal(band.model.requests.length, 3);

    await restartIn('Etc/GMT-14');
    const next = await band.run(['run', '--room', roomId, '@Consultant good morning', '--json']);
    assert.equal(next.code, 0, next.stdout);
    const heard = band.model.requests.slice(3).map(heardBy);
    assert.deepEqual(
      heard.toSorted((a, b) => a.length - b.length),
      [
        ['@Engineer @Consultant look'],
        ['@Engineer @Consultant look', '@Consultant please', '@Consultant good morning'],
      ],
    );
  });

  it("stop turns in two rooms at the day's limit, which outlasts those rooms and a broken file", async () => {
    const band = await makeTeam([pricedEngineer]);
    const { client, start } = await openWindow(band);
    await client.request(setBudgets, { day: { usd: 1 } });
    const long = longCommand(band);
    band.model.script(ENGINEER, [costing(0.6, runCommand(long.text)), costing(0.5, say('Done.'))]);
    const slow = await start('Take your time');
    await long.started();
    await slow.until(({ room }) => room.budgets?.day?.spent.usd === 0.6);

    const quick = await start('Be quick');
    assert.equal((await quick.rest()).status, 'finished');
    const reason = /daily budget: \$1\.10 spent of \$1\.00\. Raise it with `band budget --day --usd N`/;
    assert.match((await slow.rest()).detail!, reason);

    for (const { id } of [slow, quick]) await client.request(deleteRoom, { roomId: id });
    const settingsFile = join(band.bandHome, 'settings.json');
    const settings = readFileSync(settingsFile);
    const later = await start('One more');
    assert.match((await later.rest()).detail!, reason);
    writeFileSync(settingsFile, '{ "budgets": ');
    await client.request(resumeRoom, { roomId: later.id });
    assert.match((await later.rest()).detail!, reason);
    await assert.rejects(client.request(setBudgets, { day: {} }), /settings\.json/);
    assert.equal(band.model.requests.length, 2);

    writeFileSync(settingsFile, settings);
    band.model.script(ENGINEER, [costing(0.1, say('More.'))]);
    assert.deepEqual(await client.request(setBudgets, { day: {} }), {});
    assert.equal((await later.rest()).status, 'finished');
  });

  it('name an unpriced model once and before any request, and count what a killed turn had used', async () => {
    const band = await makeTeam([{ ...pricedEngineer, model: 'mystery' }]);
    const { client, start } = await openWindow(band);
    const first = hold(costing(0.1, say('One.')));
    const long = longCommand(band);
    band.model.script(ENGINEER, [first, costing(0.3, runCommand(long.text))]);
    const room = await start('one', { budget: { usd: 1 } });
    const roomId = room.id;
    const warning =
      "Band has no price for Engineer's model, mystery, so the dollar budget cannot count what it spends. " +
      'Add one with `band prices set`, or set a budget in tokens with `band budget`.';
    await first.reached;
    assert.deepEqual((await watchRoom(await band.connect(), roomId)).notices(), [warning]);
    first.release();
    await room.rest();
    // The limits that were last read hold, and a tool that is running goes on.
    const settingsFile = join(band.bandHome, 'settings.json');
    writeFileSync(settingsFile, '{ "budgets": ');
    await room.send('two');
    await room.until((view) => view.room.budgets?.room?.unpricedTokens === 80_000);
    assert.deepEqual(room.notices(), [warning]);
    writeFileSync(settingsFile, '{}');

    await client.request(setPrice, { model: 'mystery', input: 5, output: 30 });
    await long.started();
    await band.killServer();
    const after = await band.connect();
    const { total } = await after.request(roomCost, { roomId });
    assert.deepEqual([total.usd, total.knownUsd, total.uncountedTurns], [null, 0.4, 1]);
    await after.request(setBudgets, { day: { tokens: 80_000 } });
    const spent = { usd: 0.4, tokens: 80_000 };
    assert.deepEqual(await after.request(getBudgets, { roomId }), {
      room: { limit: { usd: 1 }, spent, reached: false },
      day: { limit: { tokens: 80_000 }, spent, reached: true },
    });

    await after.request(setBudgets, { roomId, room: { usd: 0.4 }, day: {} });
    writeFileSync(join(band.bandHome, 'prices.json'), '{ "models": ');
    const refused = await band.run(['run', '--room', roomId, '--json']);
    assert.match(refused.stdout, /Band cannot tell whether a budget is reached\. .*prices\.json/);
    assert.deepEqual([refused.code, band.model.requests.length], [3, 2]);
  });
});
