/** A team that is put together by hand, so that the test decides what happens between a takeover's two samples. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { ProcessLedger } from '../../../server/harness/processes/ledger.ts';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { startEmbeddedHub } from '../../../server/hub/embedded.ts';
import { SettingsFile } from '../../../server/settings/settings.ts';
import { McpAuthorizations } from '../../../server/team/mcp/authorizations.ts';
import { Secrets } from '../../../server/team/secrets.ts';
import { openTeamDatabase } from '../../../server/team/store/database.ts';
import { Team } from '../../../server/team/team.ts';
import { createSandbox } from '../../rig/sandbox.ts';

describe('taking over an agent that was played', () => {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  /** A hosted room in which the Architect listens, and the Engineer has been stopped from the start. */
  async function stoppedEngineer({ remote = false, hosted = true } = {}) {
    const sandbox = await createSandbox();
    const inHome = (name: string) => join(sandbox.bandHome, name);
    const embedded = await startEmbeddedHub({ databasePath: inHome('hub.db'), log: console.error });
    const hub = connectPerson(embedded.url, embedded.personKey);
    const database = await openTeamDatabase(inHome('team.db'));
    const secrets = new Secrets(inHome('secrets.json'));
    const between = { count: 0, act: (): Promise<unknown> => Promise.resolve() };
    const team = await Team.start({
      hub,
      hubUrl: embedded.url,
      shared: { accountKey: 'account' },
      hubFeatures: await hub.features(),
      betweenSamples: async () => {
        between.count++;
        await between.act();
      },
      person: await hub.profile(),
      database,
      secrets,
      mcpAuthorizations: new McpAuthorizations(secrets, console.error),
      settings: new SettingsFile(inHome('settings.json')),
      processes: new ProcessLedger(inHome('processes')),
      paths: {
        home: sandbox.bandHome,
        packagedSkills: join(process.cwd(), 'skills'),
        sessions: inHome('sessions'),
        snapshots: inHome('snapshots'),
        denied: [],
      },
      log: () => undefined,
    });
    cleanUps.push(
      () => sandbox.dispose(),
      () => embedded.close(),
      () => database.destroy(),
      () => hub.close(),
      () => team.close(),
    );
    const notices: string[] = [];
    team.services.activity.events.on('event', (_, event) => {
      if (event.type === 'entry' && event.entry.type === 'notice') notices.push(event.entry.text);
    });
    const architect = await team.agents.add({ name: 'Architect', harness: 'codex' });
    const { id: agentId } = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id: roomId } = await hub.createRoom({ memberIds: [architect.id, agentId] });
    const host = await team.hosting.open(
      { kind: 'editor', folder: sandbox.project.path, trusted: true, approve: 'ask', detach: false, remote },
      sandbox.environment,
    );
    await hub.stopAgent(roomId, agentId);
    await team.bindIfFree(roomId, host);
    if (hosted) await team.deliver(roomId, host);
    const sweep = async () => {
      await team.follower!.sweep();
      await team.follower!.settled();
    };
    await sweep();
    return {
      team,
      between,
      notices,
      sweep,
      stop: () => hub.stopAgent(roomId, agentId),
      play: () => hub.playAgent(roomId, agentId).then(sweep),
      isSeated: () => team.hosting.crewOf(roomId)?.sessions.has(agentId) ?? false,
      /** As a copy of this home would. */
      async connectElsewhere() {
        const copy = hub.asAgent((await secrets.file.get(`agent/account/${agentId}`))!);
        cleanUps.push(() => copy.close());
        await copy.watch(() => undefined);
      },
    };
  }

  it('starts it after two disconnected samples, and gives way to a copy of the home for good', async () => {
    const room = await stoppedEngineer();
    assert.ok(!room.isSeated());
    await room.play();
    assert.deepEqual([room.between.count, room.isSeated()], [1, true]);
    assert.ok(room.notices.includes('Engineer was played from elsewhere.'));

    await Promise.all([once(room.team.events, 'moved'), room.connectElsewhere()]);
    await room.sweep();
    assert.ok(!room.isSeated());
    assert.deepEqual(
      room.team.agents.list().map(({ name }) => name),
      ['Architect'],
    );
  });

  it('refuses when another machine connects between the samples, and does not try again', async () => {
    const room = await stoppedEngineer();
    room.between.act = () => room.connectElsewhere();
    await room.play();
    assert.match(room.notices.at(-1)!, /not started here: it connected from another machine meanwhile/);
    await room.sweep();
    assert.deepEqual([room.between.count, room.isSeated()], [1, false]);
    assert.ok(!room.team.agents.connections.isWatching(room.team.agents.require('Engineer').id));
  });

  it('gives way to a Stop between the samples', async () => {
    const room = await stoppedEngineer();
    room.between.act = () => room.stop();
    await room.play();
    assert.deepEqual([room.between.count, room.isSeated()], [1, false]);
  });

  for (const [setUp, reason] of [
    [{ remote: true }, /the window is a remote one/],
    [{ hosted: false }, /no window here is running agents in this room/],
  ] as const) {
    it(`refuses with ${JSON.stringify(setUp)}`, async () => {
      const room = await stoppedEngineer(setUp);
      await room.play();
      assert.match(room.notices.at(-1)!, reason);
      assert.deepEqual([room.between.count, room.isSeated()], [0, false]);
    });
  }
});
