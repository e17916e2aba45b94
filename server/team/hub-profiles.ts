/** Keeps this machine's agents usable when the embedded hub's database was replaced, or restored from a backup. */
import type { PersonHub } from '../hub/client/hub.ts';
import { agentOf, profileOf } from './agent-record.ts';
import { findByName } from './conversation/mentions.ts';
import type { TeamDatabase } from './store/database.ts';

/** An agent that the hub does not know takes the profile of its name, or gets a new one. */
export async function restoreProfiles(database: TeamDatabase, hub: PersonHub): Promise<void> {
  const rows = await database
    .selectFrom('agents')
    .leftJoin('projects', 'projects.folder', 'agents.project')
    .selectAll('agents')
    .select('projects.team_key')
    .execute();
  if (rows.length === 0) return;
  const profiles = await hub.listAgents();
  const unclaimed = profiles.filter(({ id }) => !rows.some((row) => row.id === id));
  for (const { position: _, team_key: teamKey, ...row } of rows) {
    if (profiles.some(({ id }) => id === row.id)) continue;
    const inSameTeam = unclaimed.filter((profile) => (profile.teamKey || null) === teamKey);
    const { id } =
      findByName(inSameTeam, row.name) ??
      (await hub.registerAgent(profileOf(agentOf(row)), teamKey ?? undefined)).agent;
    await database.updateTable('agents').set({ id }).where('id', '=', row.id).execute();
  }
}
