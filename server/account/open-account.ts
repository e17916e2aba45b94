/** An account at work: its hub, its team and its stores. */
import { EventEmitter } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Account } from '../protocol/index.ts';
import { restoreProfiles } from '../team/hub-profiles.ts';
import { openTeamDatabase } from '../team/store/database.ts';
import { Team, type TeamOptions } from '../team/team.ts';

/** What exists once for a server, whichever account uses it. */
export type Machine = Pick<
  TeamOptions,
  'settings' | 'processes' | 'secrets' | 'mcpAuthorizations' | 'budget' | 'log'
> & {
  paths: Omit<TeamOptions['paths'], 'snapshots'>;
};

export type Standing = Pick<Account, 'kind' | 'hubUrl' | 'person' | 'state' | 'detail'> & {
  hubFeatures: string[];
};

export interface OpenAccount {
  readonly team: Team;
  /** `changed` fires when `standing` may say something else. */
  readonly events: EventEmitter<{ changed: [] }>;
  standing(): Standing;
  /** Asks the hub whether `standing` is still true. It never fails. */
  check(): Promise<void>;
  /** For after the team has closed. */
  dispose(): Promise<void>;
}

type OnHub = Pick<TeamOptions, 'hub' | 'person' | 'hubFeatures' | 'shared'>;

/** Needs no answer from the hub. */
export async function startTeam(machine: Machine, folder: string, onHub: OnHub): Promise<Team> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const database = await openTeamDatabase(join(folder, 'team.db'));
  if (!onHub.shared) await restoreProfiles(database, onHub.hub);
  const paths = { ...machine.paths, snapshots: join(folder, 'snapshots') };
  return Team.start({ ...machine, ...onHub, database, paths });
}

export async function disposeTeam(team: Team): Promise<void> {
  const { hub, services } = team;
  services.budget.unfollow(team);
  hub.close();
  await services.database.destroy();
}

export async function openLocalAccount(
  machine: Machine,
  folder: string,
  { hub, hubUrl }: Pick<OnHub, 'hub'> & Pick<Standing, 'hubUrl'>,
): Promise<OpenAccount> {
  const [person, hubFeatures] = await Promise.all([hub.profile(), hub.features()]);
  const team = await startTeam(machine, folder, { hub, person, hubFeatures });
  const { id, name } = person;
  return {
    team,
    events: new EventEmitter<{ changed: [] }>().setMaxListeners(0),
    standing: () => ({ kind: 'local', hubUrl, person: { id, name }, state: 'online', hubFeatures }),
    check: () => Promise.resolve(),
    dispose: () => disposeTeam(team),
  };
}
