/** Checks that outlast the tool call that asked for them, on real git and SQLite. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { RequestLedger } from '../../../server/team/store/request-ledger.ts';
import { Answers } from '../../../server/team/verification/answers.ts';
import { useTeamsInProcess } from '../shared-team/team-in-process.ts';

describe('a late answer', () => {
  const createTeam = useTeamsInProcess();

  it('wakes an agent that keeps editing and failing only so often, until the person steps in', async () => {
    const { team, sandbox } = await createTeam();
    const { settings, database } = team.services;
    await settings.set('checks.answerSeconds', 0);
    await settings.set('checks.returns', 1);
    const agent = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id } = await team.hub.createRoom({ memberIds: [agent.id] });
    await team.records.bind(id, sandbox.project.path);
    const work = await team.requireWork(id);
    await work.verification.beforeTurn({ fromPerson: true });
    const answers = new Answers(work, new RequestLedger(database, id));
    const editAndCheck = async (text: string) => {
      sandbox.project.write('answer.txt', text);
      const check = new EventEmitter();
      const ended = once(check, 'end').then(() => 'They fail.');
      assert.match(await answers.nowOrLater(agent.id, 'run_checks', () => ended), /not over yet/);
      check.emit('end');
      while (work.jobs.isBusy) await once(team.events, 'changed');
    };

    for (const text of 'abcde') await editAndCheck(text);
    await work.verification.beforeTurn({ fromPerson: true });
    await editAndCheck('f');
    assert.deepEqual(
      (await work.notes.pending(agent.id)).map(({ wakes }) => wakes),
      [true, true, true, true, false, true],
    );
  });
});
