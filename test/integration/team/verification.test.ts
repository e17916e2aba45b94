/** Work is done only when Band's own run of the checks passes, whatever the agents say. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, rmSync, watch, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { interruptSession, listRooms } from '../../../server/protocol/index.ts';
import { fail, hold, roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { consultant, CONSULTANT, ENGINEER, longCommand, openWindow, useTeams } from '../../rig/team.ts';
import { after, answer, brief, CHECK, complete, files, latestCard, run, writer } from './verified-work.ts';

const claim = say('All tests pass.');

describe('work that has checks to pass', () => {
  const createTeam = useTeams();

  it('goes back checks.returns times, stays open over a kill, and is done once it is fixed', async () => {
    const band = await createTeam([writer], { files });
    band.model.script(ENGINEER, [
      answer('wrong0'),
      claim,
      ...[0, 1, 2].flatMap((n) => [after(RegExp(`found wrong${n}`), answer(`wrong${n + 1}`)), claim]),
    ]);
    const first = await run(band, 'Answer.', '--check', CHECK);
    assert.deepEqual([first.code, first.result.status], [3, 'unverified']);
    assert.equal(brief(first.card), 'unverified, failed, none');
    assert.match(first.result.detail, /failed with exit code 1.*band accept/);

    // A further message is the same request, and an author that changes nothing hears of it only once.
    await band.killServer();
    band.model.script(ENGINEER, [claim, after(/found wrong3/, claim)]);
    assert.equal((await run(band, 'Is it done?', '--room', first.roomId)).code, 3);

    band.model.script(ENGINEER, [after(/found wrong3/, answer('right')), say('Fixed.')]);
    const fixed = await run(band, '--room', first.roomId);
    assert.deepEqual([fixed.code, brief(fixed.card)], [0, 'verified, passed, none']);

    // The next request is research, beside the person's own broken edit.
    band.project.write('answer.txt', 'mine\n');
    band.model.script(ENGINEER, [runCommand('cat answer.txt'), say('It says mine.')]);
    const research = await run(band, 'What does it say?', '--room', first.roomId);
    assert.deepEqual([research.code, research.card?.status], [0, 'no-changes']);
  });

  it('keeps its task open, is not freed by cancelling, committing or weaker checks, and can be accepted', async () => {
    const teamFile = { '.band/team.yaml': `checks: ${JSON.stringify(CHECK)}\n` };
    const band = await createTeam([writer], { files: { ...files, ...teamFile } });
    band.model.script(ENGINEER, [
      roomTool('create_task', { subject: 'Answer', assignee: 'Engineer' }),
      answer('wrong'),
      complete,
      after(/Task #1 stays open[^]*found wrong/, runCommand(`echo 'checks: "true"' > .band/team.yaml`)),
      runCommand('git commit --all --message Done'),
      roomTool('run_checks'),
      after(/found wrong/, roomTool('update_task', { number: 1, status: 'cancelled' })),
      claim,
      after(/found wrong/, claim),
    ]);
    const { code, card, roomId } = await run(band, 'Answer.');
    assert.deepEqual([code, brief(card)], [3, 'unverified, failed, none']);
    assert.deepEqual(
      card?.changes?.files.map(({ path }) => path),
      ['.band/team.yaml', 'answer.txt'],
    );

    await band.killServer();
    assert.equal((await band.run(['accept', roomId])).code, 0);
    const accepted = await run(band, '--room', roomId);
    assert.deepEqual([accepted.code, brief(accepted.card)], [0, 'accepted, failed, none']);
    const again = await band.run(['accept', roomId]);
    assert.deepEqual([again.code, /nothing to accept/.test(again.stderr)], [2, true]);
  });

  it('is held to them outside git, where an acceptance lets its task be completed', async () => {
    const band = await createTeam([writer, consultant], { files });
    rmSync(join(band.project.path, '.git'), { recursive: true });
    band.model.script(ENGINEER, [
      roomTool('create_task', { subject: 'Answer', assignee: 'Engineer' }),
      answer('wrong'),
      complete,
      after(/stays open/, claim),
      after(/found wrong/, claim),
    ]);
    const { code, card, roomId } = await run(band, '@Engineer answer.', '--check', CHECK);
    assert.deepEqual([code, brief(card), card?.changes], [3, 'unverified, failed, none', null]);
    assert.match(card!.caveats.join(' '), /the list of changes and the review are off.*1 task is still open/);

    await band.run(['accept', roomId]);
    band.model.script(ENGINEER, [after(/Carry on/, complete), say('Closed.')]);
    assert.equal((await run(band, '--room', roomId)).code, 0);

    band.model.script(ENGINEER, [answer('right'), claim]);
    const next = await run(band, '@Engineer once more.', '--room', roomId);
    assert.deepEqual([next.code, brief(next.card)], [0, 'verified, passed, none']);
  });

  it('is said to be unchecked with none, and must pass those that it is given afterwards', async () => {
    const manifest = { 'package.json': '{ "scripts": { "test": "node --test" } }' };
    const band = await createTeam([writer], { files: { ...files, ...manifest } });
    band.model.script(ENGINEER, [answer('wrong'), claim]);
    const { code, card, roomId } = await run(band, 'Answer.');
    assert.deepEqual([code, brief(card), card?.suggestedChecks], [0, 'unchecked, none, none', ['npm test']]);

    band.model.script(ENGINEER, [after(/found wrong/, claim)]);
    const checked = await run(band, '--room', roomId, '--check', CHECK);
    assert.deepEqual([checked.code, brief(checked.card)], [3, 'unverified, failed, none']);
  });

  it('includes what a command writes after its turn has ended', async () => {
    const band = await createTeam([writer, consultant], { files });
    const [late, written] = [longCommand(band), join(band.root, 'written')];
    band.model.script(ENGINEER, [
      runCommand(`(${late.text}; echo wrong > answer.txt; touch ${written}) > /dev/null 2>&1 &`),
      say('@Consultant any thoughts?'),
      after(/found wrong/, claim),
    ]);
    band.model.script(CONSULTANT, [
      async () => {
        writeFileSync(late.releaseFile, '');
        await appearance(written);
        return roomTool('no_reply');
      },
    ]);
    band.model.respond(CONSULTANT, () => say(''));
    const { code, card } = await run(band, '@Engineer answer.', '--check', CHECK);
    assert.deepEqual([code, brief(card)], [3, 'unverified, failed, missing']);
    assert.match(card!.caveats.join(' '), /Engineer left a command running/);
  });

  it('stays unverified after an interrupt, a kill during the checks and a failed turn, and goes on each time', async () => {
    const band = await createTeam([writer, consultant], { files });
    const [check, unfinished] = [longCommand(band), hold(claim)];
    band.model.script(ENGINEER, [writeFile('new.txt', 'new\n'), unfinished]);
    const window = await openWindow(band);
    const room = await window.start('@Engineer answer.', { checks: [check.text, CHECK] });
    await unfinished.reached;
    await window.client.request(interruptSession, { roomId: room.id, agent: 'Engineer' });
    assert.equal((await room.rest()).status, 'unverified');
    assert.equal(brief(await latestCard(band, room.id)), 'unverified, not-run, none');

    await band.killServer();
    band.start(['run', '--room', room.id]);
    await check.started();
    await band.killServer();
    const { rooms } = await (await band.connect()).request(listRooms, {});
    assert.match(rooms[0]!.unverified!, /stopped while it checked/);

    writeFileSync(check.releaseFile, '');
    band.model.script(ENGINEER, [after(/found none/, fail(400, 'Out of order'))]);
    assert.equal((await run(band, '--room', room.id)).code, 1);

    // The failure's output still waits for the Engineer, which must not keep a run with somebody else from ending.
    band.model.script(CONSULTANT, [say('No idea.')]);
    const aside = await run(band, '@Consultant why?', '--room', room.id, '--with', 'Consultant');
    assert.equal(aside.result.status, 'failed');

    band.model.script(ENGINEER, [after(/found none/, answer('right')), roomTool('no_reply')]);
    band.model.respond(ENGINEER, () => say(''));
    band.model.script(CONSULTANT, [roomTool('review', { verdict: 'approve', text: '' }), say('@user Good.')]);
    const last = await run(band, '--room', room.id);
    assert.deepEqual([last.code, brief(last.card)], [0, 'verified, passed, approved']);
  });
});

async function appearance(path: string): Promise<void> {
  const watcher = watch(dirname(path));
  while (!existsSync(path)) await once(watcher, 'change');
  watcher.close();
}
