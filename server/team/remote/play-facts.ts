/** Gathers, from a fresh read of the room, what the decision on a Play rests on. */
import type { HubRoom } from '../../hub/client/model.ts';
import type { Host } from '../crew.ts';
import { realFolder } from '../hosting.ts';
import { isBarredAsRemote } from '../remote-window.ts';
import type { Team } from '../team.ts';
import type { PlayFacts, Presence } from './decision.ts';

/** `firstHost` hosted the room when the Play was seen. */
export async function gatherPlayFacts(
  team: Team,
  room: HubRoom,
  agentId: string,
  firstHost: Host | undefined,
): Promise<Omit<PlayFacts, 'step' | 'samples'> & { presence: Presence }> {
  const { agents, hosting, services } = team;
  const [settings, hasKey, bindings] = await Promise.all([
    services.settings.read().catch(() => undefined),
    agents.connections.hasKey(agentId).catch(() => false),
    bindingsOf(team, room),
  ]);
  const crew = hosting.crewOf(room.id);
  const host = crew?.host.connected || crew?.host.detach ? crew.host : undefined;
  const member = room.participants.find(({ id }) => id === agentId);
  return {
    isMember: member !== undefined,
    isComplete: hasKey && agents.find(agentId) !== undefined,
    hasSeat: crew?.seated.has(agentId) ?? false,
    isManaged: room.participants.some(({ id }) => crew?.seated.has(id) && agents.find(id)),
    window: host && {
      root: host.folder,
      isMultiRoot: host.multiRoot ?? false,
      trusted: host.trusted,
      isBarredAsRemote: settings ? isBarredAsRemote(host, settings) : host.remote,
      hasChanged: host !== firstHost,
    },
    bindings,
    // An agent has one socket, so while this server holds it no other machine does.
    presence: agents.connections.isWatching(agentId) ? 'disconnected' : (member?.presence ?? 'unknown'),
  };
}

/** The room's folder, and the project of each member in it that is not from that folder's team file. */
async function bindingsOf({ agents, projects, records }: Team, room: HubRoom): Promise<(string | null)[]> {
  const folder = (await records.find(room.id))?.folder;
  if (folder === undefined) return [];
  const members = await projects.membersIn(folder);
  const foreign = room.participants
    .filter(({ id }) => !members.some((member) => member.id === id))
    .flatMap(({ id }) => agents.find(id)?.project ?? []);
  return Promise.all([folder, ...foreign].map((path) => realFolder(path).catch(() => null)));
}
