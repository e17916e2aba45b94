/** A room with one of everything, and for each of the hub's routes a call that works in it. */
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import type { DeclaredRoute } from '../../../server/hub/routes/api.ts';
import { to, type Answer, type Fixture } from './fixture.ts';

/** In everything that the room holds, so that a leak shows. */
export const SECRET = 'confidential';

/** JSON, so that a download reads like any other answer. */
const FILE = JSON.stringify({ data: SECRET });
const fileHeaders = {
  'x-file-name': `${SECRET}.json`,
  'x-file-sha256': createHash('sha256').update(FILE).digest('hex'),
};

export interface Scene {
  keys: { person: string; agent: string };
  ownerId: string;
  /** By the names of the paths' parameters. */
  ids: Record<'room' | 'agent' | 'member' | 'execution' | 'message' | 'task' | 'file', string>;
}

/** The agent owns the room along with its owner, and is in a turn with the message. */
export async function setScene(fixture: Fixture): Promise<Scene> {
  const { owner } = fixture;
  const made = async (key: string, route: string, body?: unknown, headers = {}) => {
    const answer = await fixture.call(key, route, body, headers);
    assert.ok(answer.status < 300, `${route}: ${JSON.stringify(answer.body)}`);
    return answer.body.data;
  };
  const { agent, credentials } = await made(owner.key, 'POST /api/v1/me/agents/register', {
    agent: { name: `Builder ${randomUUID()}` },
  });
  const keys = { person: owner.key, agent: credentials.api_key };
  const room = await made(keys.agent, 'POST /api/v1/agent/chats', { chat: { title: SECRET } });
  const [published, team] = [`/api/v1/agent/chats/${room.id}`, `/api/team/v1/chats/${room.id}`];
  await made(keys.agent, `POST ${published}/participants`, {
    participant: { participant_id: owner.id, role: 'owner' },
  });
  const message = await owner.hub.send(room.id, to(agent, SECRET));
  await made(keys.agent, `POST ${published}/messages/${message.id}/processing`);
  const task = await made(owner.key, `POST ${team}/tasks`, { subject: SECRET });
  await made(owner.key, `PUT ${team}/board`, { goal_title: SECRET });
  const file = await made(owner.key, `PUT ${team}/files`, FILE, fileHeaders);
  const ids = {
    room: room.id,
    agent: agent.id,
    member: agent.id,
    execution: room.team.participants[0].team.execution.id,
    message: message.id,
    task: task.id,
    file: file.id,
  };
  return { keys, ownerId: owner.id, ids };
}

/** By a route's id, or by its name where several APIs take the same. */
function bodies({ ids, ownerId }: Scene): Record<string, object> {
  return {
    updateProfile: { user: { first_name: 'First' } },
    registerAgent: { agent: { name: `Reader ${randomUUID()}`, description: 'Reads code.' } },
    updateAgent: { description: 'Changed.' },
    createRoom: { chat: { title: 'Another' } },
    renameRoom: { chat: { title: 'Changed' } },
    updateRoom: { title: 'Changed' },
    addParticipant: { participant: { participant_id: ownerId } },
    updateParticipant: { role: 'admin' },
    'human.sendMessage': { message: { content: 'Hello', mentions: [{ id: ids.agent }] } },
    'agent.sendMessage': { message: { content: 'Hello', mentions: [{ id: ownerId }] } },
    'team.sendMessage': { message: { text: 'Hello', mentions: [{ id: ids.agent, wakes: true }] } },
    sendEvent: { event: { content: 'Hm.', message_type: 'thought' } },
    markFailed: { error: 'It broke.' },
    markRead: { sequence: 1 },
    reportActivity: { working: true },
    reportState: { state: 'working' },
    claim: { owner_ids: [ownerId], include_in_turn: true, limit: 5 },
    settle: { state: 'done', message_ids: [ids.message] },
    createTask: { subject: 'Another' },
    updateTask: { status: 'blocked' },
    setBoard: { goal_summary: 'Changed.' },
    search: { query: SECRET },
  };
}

const queries: Record<string, string> = { deleteAgent: '?force=true', getTask: '?include=history' };

export function callRoute(
  fixture: Fixture,
  key: string,
  route: DeclaredRoute,
  scene: Scene,
): Promise<Answer> {
  const path = route.path.replace(
    /:(\w+)/g,
    (_, name) => scene.ids[name] ?? assert.fail(`No ${name} in the scene.`),
  );
  const target = `${route.method} ${path}${queries[route.name] ?? ''}`;
  if (route.bytes === 'upload') return fixture.call(key, target, FILE, fileHeaders);
  const known = bodies(scene);
  const body =
    route.body && (known[route.id] ?? known[route.name] ?? assert.fail(`Add a body for ${route.id}.`));
  return fixture.call(key, target, body);
}
