import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { ProcessLedger } from '../../../server/harness/processes/ledger.ts';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { startEmbeddedHub } from '../../../server/hub/embedded.ts';
import { SettingsFile } from '../../../server/settings/settings.ts';
import { MachineBudget } from '../../../server/team/budget/machine-budget.ts';
import { McpAuthorizations } from '../../../server/team/mcp/authorizations.ts';
import { Secrets } from '../../../server/team/secrets.ts';
import { openTeamDatabase } from '../../../server/team/store/database.ts';
import { Team } from '../../../server/team/team.ts';
import { say } from '../../rig/model/steps.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { ENGINEER, heardBy } from '../../rig/team.ts';

// The embedded hub makes other accounts only in process, so the team is put together here.
describe("an agent and someone else's messages", () => {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  it("takes a turn only after its owner's consent for that room", async () => {
    const sandbox = await createSandbox();
    const inHome = (name: string) => join(sandbox.bandHome, name);
    const embedded = await startEmbeddedHub({ databasePath: inHome('hub.db'), log: console.error });
    const account = await embedded.createAccount('stranger');
    const [owner, stranger] = [embedded.personKey, account.apiKey].map((key) =>
      connectPerson(embedded.url, key),
    );
    const database = await openTeamDatabase(inHome('team.db'));
    cleanUps.push(
      () => sandbox.dispose(),
      () => embedded.close(),
      () => database.destroy(),
      () => [owner, stranger].forEach((hub) => hub!.close()),
    );
    const secrets = new Secrets(inHome('secrets.json'));
    const settings = new SettingsFile(inHome('settings.json'));
    const budget = new MachineBudget(settings, inHome('spending.db'));
    cleanUps.push(() => budget.ledger.close());
    const team = await Team.start({
      hub: owner!,
      hubFeatures: await owner!.features(),
      secrets,
      mcpAuthorizations: new McpAuthorizations(secrets, console.error),
      person: await owner!.profile(),
      database,
      settings,
      budget,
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
    cleanUps.push(() => team.close());
    const { approvals } = team.services;
    const agent = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const folder = sandbox.project.path;
    const host = await team.hosting.open(
      { kind: 'editor', folder, trusted: true, approve: 'ask', detach: false, remote: false },
      sandbox.environment,
    );

    const askIn = async (text: string, decision: 'allow' | 'deny') => {
      const { id } = await owner!.createRoom({ memberIds: [agent.id, account.id] });
      await team.records.bind(id, folder);
      await team.deliver(id, host);
      const asked = once(approvals.events, 'changed');
      const requestsBefore = sandbox.model.requests.length;
      await stranger!.send(id, { text, mentions: [{ id: agent.id, wakes: true }], idempotencyKey: text });
      const [approval] = await asked;
      assert.equal(approval.summary, 'Take turns from stranger in this room');
      assert.equal(sandbox.model.requests.length, requestsBefore);
      await approvals.answer(approval.id, { decision, scope: 'once' }, () => undefined);
      for (;;) {
        const changed = once(team.events, 'changed');
        if ((await team.standing(await owner!.getRoom(id))).state === 'quiet') break;
        await changed;
      }
      return (await stranger!.listMessages(id, { limit: 10 })).messages;
    };

    sandbox.model.script(ENGINEER, [say('Hello.')]);
    const allowed = await askIn('First room.', 'allow');
    assert.deepEqual(
      allowed.map(({ text, mentions }) => [text, mentions[0]?.name]),
      [
        ['First room.', 'Engineer'],
        ['Hello.', 'stranger'],
      ],
    );
    const [refused] = await askIn('Second room.', 'deny');
    assert.equal(refused?.receipts[0]?.state, 'failed');
    assert.match(refused.receipts[0].reason!, /owner did not agree/);
    assert.deepEqual(sandbox.model.requests.flatMap(heardBy), ['First room.']);
  });
});
