/** A whole task with real coding tools, on a hub that has only the published API. */
import assert from 'node:assert/strict';
import * as scenario from '../../rig/fix-the-test.ts';
import { startPublishedOnly } from '../../rig/published-only.ts';
import { useTeams } from '../../rig/team.ts';
import { useHub } from './fixture.ts';

describe('hub: a task on a hub without our additions (SQLite)', () => {
  const createTeam = useTeams();
  const f = useHub();

  it('is assigned, corrected and reported through published routes alone', async () => {
    const proxy = f.own(await startPublishedOnly(f.server.url));
    const owner = await f.person('owner');
    const band = await createTeam([], { files: scenario.files });
    const login = await band.run(['login', proxy.url, '--api-key', '-'], { input: owner.key });
    assert.equal(login.code, 0, login.stderr);
    proxy.refused.length = 0;
    scenario.scriptTheFix(band.model);

    const { code, events, stderr } = await band.run(['run', scenario.task, '--approve', 'all', '--json']);

    assert.equal(code, 0, stderr);
    band.model.assertFinished();
    const messages = events.filter(({ type }) => type === 'message');
    assert.deepEqual(
      messages.map(({ from }) => from),
      ['owner', 'Architect', 'Engineer', 'Architect', 'Engineer', 'Architect'],
    );
    assert.deepEqual([messages[0]?.text, messages.at(-1)?.text], [scenario.task, scenario.report]);
    assert.equal(scenario.projectTestPasses(band), true);
    assert.deepEqual((await owner.hub.getRoom(events[0]?.id)).backlog, []);
    assert.deepEqual((await band.run(['log', events[0]?.id, '--json'])).events, messages);
    // Only the look at what the hub offers may ask for a route of ours.
    assert.deepEqual(
      proxy.refused.filter((request) => !request.endsWith('/capabilities')),
      [],
    );
  });
});
