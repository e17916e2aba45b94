/** Where a room has a reviewer, work is done only with an approval of its very bytes. */
import assert from 'node:assert/strict';
import { roomTool, say, type Step } from '../../rig/model/steps.ts';
import { architect, ARCHITECT, consultant, CONSULTANT, ENGINEER, useTeams } from '../../rig/team.ts';
import { after, answer, approve, brief, CHECK, complete, files, run, writer } from './verified-work.ts';

const read = roomTool('get_changes');
const object = (text: string) => roomTool('review', { verdict: 'request_changes', text });

describe('work that has a reviewer', () => {
  const createTeam = useTeams();

  it("needs somebody else's approval, loses it with one byte, and ends in a true card", async () => {
    const band = await createTeam([architect, writer], { files });
    const personEdits = (text: string, step: Step): Step => {
      return (request) => {
        band.project.write('answer.txt', text);
        return typeof step === 'function' ? step(request) : step;
      };
    };
    band.model.script(ARCHITECT, [
      roomTool('create_task', { subject: 'Answer', assignee: 'Engineer' }),
      say('@Engineer task #1.'),
      read,
      approve,
      after(/Approved/, say('@Engineer add a full stop.')),
      complete,
      after(/stays open[^]*changed since they were approved/, read),
      personEdits('right!\n', approve),
      after(/Nothing was recorded: the files have changed since you read them/, read),
      approve,
      complete,
      personEdits('right?\n', after(/completed/, say('Done.'))),
      after(/changed since they were approved/, say('I looked already.')),
    ]);
    band.model.script(ENGINEER, [
      answer('right'),
      approve,
      after(/cannot review them. Ask Architect/, complete),
      after(/stays open[^]*have no approval/, say('Written.')),
      answer('right.'),
      say('Added.'),
    ]);
    const startedAt = Date.now();
    const first = await run(band, 'Answer.', '--check', CHECK);
    assert.deepEqual([first.code, brief(first.card)], [3, 'unverified, passed, lapsed']);
    assert.deepEqual(first.card?.caveats, ['The files have changed since Architect approved them.']);

    // The approval is of bytes, and is kept over a kill.
    await band.killServer();
    band.project.write('answer.txt', 'right!\n');
    const { code, card, roomId } = await run(band, '--room', first.roomId);
    assert.equal(code, 0);
    const { status, caveats, changes, checks, review, cost, milliseconds } = card!;
    assert.deepEqual(
      { status, caveats, files: changes?.files, review },
      {
        status: 'verified',
        caveats: [],
        files: [{ path: 'answer.txt', change: 'modified', lines: { added: 1, removed: 1 } }],
        review: { state: 'approved', reviewers: ['Architect'] },
      },
    );
    assert.deepEqual(
      checks.results.map(({ command, exitCode }) => [command, exitCode]),
      [[CHECK, 0]],
    );
    assert.deepEqual([cost, cost.tokens], [first.result.cost, band.model.requests.length * 1050]);
    assert.ok(milliseconds > first.card!.milliseconds && milliseconds < Date.now() - startedAt);

    // Research needs neither, and its card counts only its own request.
    band.project.write('answer.txt', 'mine\n');
    band.model.script(ARCHITECT, [roomTool('create_task', { subject: 'Look' })]);
    band.model.script(ARCHITECT, [roomTool('update_task', { number: 2, status: 'completed' }), say('Seen.')]);
    const research = await run(band, 'Have a look.', '--room', roomId);
    assert.deepEqual([research.code, research.card?.status], [0, 'no-changes']);
    assert.equal(research.card?.cost.tokens, 3 * 1050);
  });

  it('wakes a reviewer that gives no verdict at most checks.returns times, and asks nothing after its approval', async () => {
    const band = await createTeam([architect, writer], { files });
    await band.run(['config', 'set', 'checks.returns', '2']);
    const dodge = [after(/have no approval/, say('@Engineer try another.')), say('Done.')];
    band.model.script(ARCHITECT, [say('@Engineer answer.'), say('Done.'), ...dodge, ...dodge]);
    band.model.script(
      ENGINEER,
      ['a', 'b', 'c'].flatMap((text) => [answer(text), say('Written.')]),
    );
    const { code, card, roomId } = await run(band, 'Answer.');
    assert.deepEqual([code, brief(card)], [3, 'unverified, none, missing']);

    band.model.script(ARCHITECT, [after(/have no approval/, approve), say('Done. Anything else?')]);
    const approved = await run(band, '--room', roomId);
    assert.deepEqual([approved.code, brief(approved.card)], [0, 'unchecked, none, approved']);

    band.project.write('answer.txt', 'mine\n');
    band.model.script(ARCHITECT, [say('You are welcome.')]);
    assert.equal((await run(band, 'No, thanks.', '--room', roomId)).code, 0);
  });

  for (const carrier of ['messages', 'Band'] as const) {
    it(`is never paused in twelve rounds with real edits, carried by ${carrier}`, async () => {
      const band = await createTeam([architect, writer], { files });
      const tell = (text: string) => say(carrier === 'messages' ? text : '@user Over to my teammate.');
      band.model.script(ARCHITECT, [say('@Engineer answer.')]);
      for (let round = 1; round <= 12; round++) {
        const heard = round === 1 ? /answer/ : RegExp(`Not number ${round - 1}\\b`);
        band.model.script(ENGINEER, [
          after(heard, answer(`right${round}`)),
          tell(`@Architect see ${round}.`),
        ]);
        const objection = [object(`Not number ${round}.`), tell(`@Engineer Not number ${round}.`)];
        band.model.script(ARCHITECT, round < 12 ? objection : [approve, say('@user Done.')]);
      }
      const { code, card } = await run(band, 'Answer.', '--check', CHECK);
      assert.deepEqual([code, brief(card)], [0, 'verified, passed, approved']);
    });
  }

  it('is not approved by an Architect that wrote it', async () => {
    const band = await createTeam([{ ...architect, permission: 'edit' }, consultant], { files });
    band.model.script(ARCHITECT, [answer('right'), approve, after(/Ask Consultant/, say('Done.'))]);
    band.model.script(CONSULTANT, [after(/changes by Architect/, object('Say why.')), say('@user Not yet.')]);
    band.model.script(ARCHITECT, [after(/Consultant asked for changes: "Say why."/, say('I disagree.'))]);
    const { code, card } = await run(band, 'Answer.');
    assert.deepEqual([code, brief(card)], [3, 'unverified, none, changes-requested']);
  });
});
