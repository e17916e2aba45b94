/** Requests about a project's team file, and the Squad that it can be made from. */
import { findTeam, importTeam, initTeam, Refusal, resetMember } from '../../protocol/index.ts';
import { toolEnvironment } from '../../team/coding-tools.ts';
import { checkCanHost, realFolder } from '../../team/hosting.ts';
import type { Place } from '../../team/project/project-teams.ts';
import type { Client } from '../client.ts';
import type { Feature } from '../feature.ts';

const setup = (): Promise<typeof import('../../team/project/team-setup.ts')> =>
  import('../../team/project/team-setup.ts');

export const serveTeamFiles: Feature =
  ({ team }) =>
  (client) => {
    const { projects } = team;
    client.handle(findTeam, async ({ folder, source }) => {
      const place = await placeOf(client, folder);
      const file = source === 'squad' ? undefined : await projects.describe(place);
      if (file || source === 'team-file') return { team: file ?? null };
      return { team: (await (await setup()).findSquad(team, place))?.offer ?? null };
    });
    client.handle(initTeam, async ({ folder }) => {
      const place = await trustedPlaceOf(client, folder);
      return (await setup()).initTeamFile(team, place);
    });
    client.handle(importTeam, async ({ folder, replace = false }) => {
      const place = await trustedPlaceOf(client, folder);
      const isWindow = client.window !== undefined;
      return (await setup()).importSquad(team, place, { onlyHere: isWindow, replace: replace && !isWindow });
    });
    client.handle(resetMember, async ({ folder, agent }) => {
      const place = await trustedPlaceOf(client, folder);
      await projects.sync(place);
      return projects.choose(await projects.require(agent, place.folder), undefined, place);
    });
  };

/** A window's page draws text from models, so it is held to the window's own folder. */
export async function placeOf({ window, environment }: Client, named: string): Promise<Place> {
  const folder = await realFolder(named);
  if (window && folder !== window.folder) {
    throw new Refusal('wrong-folder', `This window is on ${window.folder}. Open the other folder first.`);
  }
  return { folder, environment: toolEnvironment(environment) };
}

function trustedPlaceOf(client: Client, named: string): Promise<Place> {
  if (client.window) checkCanHost(client.window);
  return placeOf(client, named);
}
