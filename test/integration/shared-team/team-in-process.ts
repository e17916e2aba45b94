/** A team on a shared hub, put together in the test's own process, so that the test decides when it looks at the hub. */
import { join } from 'node:path';
import { ProcessLedger } from '../../../server/harness/processes/ledger.ts';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import type { HubError } from '../../../server/hub/client/hub.ts';
import { startEmbeddedHub } from '../../../server/hub/embedded.ts';
import { SettingsFile } from '../../../server/settings/settings.ts';
import { MachineBudget } from '../../../server/team/budget/machine-budget.ts';
import { McpAuthorizations } from '../../../server/team/mcp/authorizations.ts';
import { Secrets } from '../../../server/team/secrets.ts';
import { openTeamDatabase } from '../../../server/team/store/database.ts';
import { Team, type TeamOptions } from '../../../server/team/team.ts';
import { createSandbox } from '../../rig/sandbox.ts';

type Options = { remote?: boolean } & Pick<TeamOptions, 'betweenSamples'>;

/** Call it inside `describe`: whatever the returned function makes is disposed of after each test. */
export function useTeamsInProcess() {
  const made: { dispose(): Promise<void> }[] = [];
  afterEach(async () => {
    for (const team of made.splice(0).reverse()) await team.dispose();
  });
  return async (options?: Options) => {
    const team = await startTeamInProcess(options);
    made.push(team);
    return team;
  };
}

export async function startTeamInProcess({ remote = false, betweenSamples }: Options = {}) {
  const cleanUps: (() => unknown)[] = [];
  const own = <Part extends { close(): unknown }>(part: Part): Part => {
    cleanUps.push(() => part.close());
    return part;
  };
  const sandbox = await createSandbox();
  cleanUps.push(() => sandbox.dispose());
  const inHome = (name: string) => join(sandbox.bandHome, name);
  const embedded = own(await startEmbeddedHub({ databasePath: inHome('hub.db'), log: console.error }));
  const database = await openTeamDatabase(inHome('team.db'));
  cleanUps.push(() => database.destroy());
  const signIn: { fault?: HubError } = {};
  const current = () => (signIn.fault ? Promise.reject(signIn.fault) : Promise.resolve(embedded.personKey));
  const hub = own(connectPerson(embedded.url, embedded.personKey));
  const secrets = new Secrets(inHome('secrets.json'));
  const settings = new SettingsFile(inHome('settings.json'));
  const budget = new MachineBudget(settings, inHome('spending.db'));
  cleanUps.push(() => budget.ledger.close());
  const team = own(
    await Team.start({
      hub: own(connectPerson(embedded.url, { key: { current, reject: () => undefined } })),
      shared: { accountKey: 'account' },
      hubFeatures: await hub.features(),
      betweenSamples,
      person: await hub.profile(),
      database,
      secrets,
      mcpAuthorizations: new McpAuthorizations(secrets, console.error),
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
    }),
  );
  const notices: string[] = [];
  team.services.activity.events.on('event', (_, event) => {
    if (event.type === 'entry' && event.entry.type === 'notice') notices.push(event.entry.text);
  });
  const host = await team.hosting.open(
    { kind: 'editor', folder: sandbox.project.path, trusted: true, approve: 'ask', detach: false, remote },
    sandbox.environment,
  );
  return {
    async dispose() {
      for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
    },
    team,
    host,
    sandbox,
    model: sandbox.model,
    notices,
    /** The same person, from elsewhere. */
    hub,
    /** While it has a `fault`, this machine has no credential of the person's to present. */
    signIn,
    sweep: async () => {
      await team.follower!.sweep();
      await team.follower!.settled();
    },
    until: async (isSo: () => unknown) => {
      for (;;) {
        const changed = new Promise((resolve) => team.events.once('changed', resolve));
        if (await isSo()) return;
        await changed;
      }
    },
    addPerson: async (name: string) => {
      const { id, apiKey } = await embedded.createAccount(name);
      return { id, hub: own(connectPerson(embedded.url, apiKey)) };
    },
    /** As a copy of this home would. */
    connectElsewhere: async (agentId: string) => {
      const copy = own(hub.asAgent((await secrets.file.get(`agent/account/${agentId}`))!));
      await copy.watch(() => undefined);
    },
  };
}
