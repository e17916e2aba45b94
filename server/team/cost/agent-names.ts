/** Names the agent behind a turn, also after it has been renamed or removed. */
import type { Team } from '../team.ts';

export async function nameAgent(
  { agents, hub, services }: Team,
  roomId: string,
  agentId: string,
): Promise<{ name: string; removed: boolean }> {
  const present = agents.find(agentId);
  if (present) return { name: present.name, removed: false };

  const senderIds = [agentId];
  const [profiles, { messages }, [activity]] = await Promise.all([
    hub.listAgents(),
    hub.listMessages(roomId, { senderIds, limit: 1 }),
    services.activity.page(roomId, { direction: 'earlier', filter: { senderIds }, limit: 1 }),
  ]);
  const name =
    profiles.find(({ id }) => id === agentId)?.name ??
    messages[0]?.sender.name ??
    (activity && 'agent' in activity.entry ? activity.entry.agent.name : 'An agent');
  return { name, removed: true };
}
