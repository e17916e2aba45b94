/** Requests about past sessions: listing and reading them, and carrying one on in a room. */
import {
  getLatestSession,
  getSessionInfo,
  getSessionMessages,
  listSessions,
  Refusal,
  resumeSession,
  type CheckedParamsOf,
  type Harness,
  type PastSession,
  type ResultOf,
} from '../../protocol/index.ts';
import { checkMessageText, mentionedIn } from '../../team/conversation/addressing.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import type { Host } from '../../team/crew.ts';
import { checkCanHost, realFolder } from '../../team/hosting.ts';
import { PastSessions, type Holder, type Scope } from '../../team/past-sessions.ts';
import { addAgentOn, checkResumable, chooseAgent } from '../../team/resuming.ts';
import { Serial } from '../../team/serial.ts';
import { SessionRecord } from '../../team/store/session-records.ts';
import type { Client } from '../client.ts';
import type { Feature } from '../feature.ts';

type Resumption = CheckedParamsOf<typeof resumeSession>;

export const servePastSessions: Feature = ({ team, rooms }) => {
  const past = new PastSessions(team);
  // Of two windows that resume the same session at once, the second must find the first one's room.
  const resumptions = new Serial();

  async function createHolder(
    client: Client,
    host: Host,
    session: PastSession,
    { agent: name, text }: Resumption,
  ): Promise<Holder & { agentAdded: boolean }> {
    const chosen = await chooseAgent(team, host, session.harness, name);
    await checkResumable(team, host, session, chosen);
    // The person may have given up while the tool started.
    checkCanHost(client.window);
    const agent = chosen ?? (await addAgentOn(team, session.harness));
    const teamIds = (await team.projects.membersIn(host.folder)).map(({ id }) => id);
    const roomId = await rooms.create({ text, with: [agent.name], teamIds }, async (id) => {
      await team.records.bind(id, host.folder);
      const record = new SessionRecord(team.services.database, id, agent.id);
      await record.adoptConversation(session.harness, session.id);
    });
    return { roomId, agent, agentAdded: !chosen };
  }

  async function resume(client: Client, params: Resumption): Promise<ResultOf<typeof resumeSession>> {
    const host = client.window;
    checkCanHost(host);
    checkMessageText(params.text);
    await team.projects.trySync(host);
    const mentioned = mentionedIn(params.text, [
      ...(await team.projects.agentsIn(host.folder)),
      ...(await team.agents.unconnected()),
    ]);
    const { folder, environment } = host;
    const session = await past.describe({ folder, environment, harness: params.harness }, params.sessionId);
    const held = await past.holderOf(session);
    if (
      held &&
      params.agent !== undefined &&
      params.agent !== held.agent.id &&
      !findByName([held.agent], params.agent)
    ) {
      throw new Refusal(
        'invalid-input',
        `${held.agent.name} already has this session in a room. Name no agent, and the message goes there.`,
      );
    }
    if (held && host.kind === 'terminal') await team.checkHostable(held.roomId, host);
    const { roomId, agent, agentAdded } = held
      ? { ...held, agentAdded: false }
      : await createHolder(client, host, session, params);

    // Without a mention of its own, the agent would hear nothing of a message that goes to others.
    const { leadId } = await team.hub.getRoom(roomId);
    const isAddressed =
      mentioned.length > 0 ? findByName(mentioned, agent.name) !== undefined : leadId === agent.id;
    const text = isAddressed ? params.text : `@${agent.name} ${params.text}`;
    const message = await rooms.send(roomId, { text, with: [], idempotencyKey: params.idempotencyKey });
    await team.deliver(roomId, client.window);
    return { room: await rooms.describe(roomId), message, agent, agentAdded };
  }

  return (client) => {
    const scopeOf = async ({ folder, harness }: { folder: string; harness?: Harness }): Promise<Scope> => ({
      folder: await realFolder(folder),
      harness,
      environment: client.environment,
    });
    client.handle(listSessions, async (params) => past.list(await scopeOf(params), params));
    client.handle(getSessionInfo, async (params) => past.describe(await scopeOf(params), params.sessionId));
    client.handle(getLatestSession, async (params) => {
      const { sessions, problems } = await past.list(await scopeOf(params), { limit: 1 });
      return { session: sessions[0] ?? null, problems };
    });
    client.handle(getSessionMessages, async (params) =>
      past.messages(await scopeOf(params), params.sessionId, params),
    );
    client.handle(resumeSession, (params) => resumptions.run(() => resume(client, params)));
  };
};
