/** The published routes that only people have, under `/me`. */
import { presentAgent, presentMember, presentRoomHeading } from '../present.ts';
import { invalid } from '../refusal.ts';
import { deleteAgent, listAgents, registerAgent } from '../store/agents.ts';
import { sequenceAt, transcript } from '../store/history.ts';
import { nameKey, updateMember } from '../store/members.ts';
import { deleteRoom } from '../store/rooms.ts';
import type { MemberRow } from '../store/tables.ts';
import * as requests from '../wire/requests.ts';
import { body, query, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { pageOfList, pageOfMessages, readPaging } from './paging.ts';

export function humanRoutes(): Routes {
  const app = routes();

  app.get('/profile', (call) => call.json({ data: presentProfile(call.var.caller) }));

  app.put('/profile', async (call) => {
    const { user } = await body(call, requests.UpdateProfile);
    const person = await call.var.store.write((work) => updateMember(work, call.var.caller.id, user));
    return call.json({ data: presentProfile(person) });
  });

  app.post('/agents/register', async (call) => {
    const { name, description, team } = (await body(call, requests.RegisterAgent)).agent;
    const profile = { name, description, role: team?.role ?? null, team_key: team?.key ?? '' };
    const { agent, apiKey } = await call.var.store.write((work) =>
      registerAgent(work, call.var.caller, profile),
    );
    return call.json({ data: { agent: presentAgent(agent), credentials: { api_key: apiKey } } }, 201);
  });

  app.get('/agents', async (call) => {
    const { name = '', is_external, listed_in_directory, sort, order } = query(call, requests.AgentsQuery);
    const agents = (await listAgents(call.var.store.database, call.var.caller))
      .filter((agent) => agent.name_key.includes(nameKey(name)))
      .map(presentAgent)
      .filter((agent) => agent.is_external === (is_external ?? agent.is_external))
      .filter((agent) => agent.listed_in_directory === (listed_in_directory ?? agent.listed_in_directory));
    return call.json(
      pageOfList(readPaging(call), agents, (agent) => [nameKey(agent[sort]), agent.id], order),
    );
  });

  app.delete('/agents/:agent', async (call) => {
    const { caller, store } = call.var;
    const {
      agent: { id, name, description },
      executions,
    } = await store.write((work) => deleteAgent(work, caller, call.req.param('agent'), true));
    return call.json({ data: { id, name, description, executions_deleted: executions } });
  });

  app.delete('/chats/:room', async (call) => {
    const room = await writeRoom(call, async (work) => {
      await deleteRoom(work);
      // Before the commit, so that no crash leaves files which nothing refers to.
      await call.var.shelf.removeRoom(work.room.id);
      return work.room;
    });
    return call.json({ data: presentRoomHeading(room) });
  });

  app.get('/chats/:room/messages', async (call) => {
    const { message_type, since } = query(call, requests.TranscriptQuery);
    const paging = readPaging(call);
    if (paging.cursor && since !== undefined) throw invalid('since', 'cannot be combined with a cursor');
    const page = await readRoom(call, async (view) => {
      const after = since === undefined ? undefined : await sequenceAt(view, since);
      return pageOfMessages(paging, view, transcript(view, message_type), { order: 'desc', after });
    });
    return call.json(page);
  });

  return app;
}

/** The published shape requires an email address, and an account here has none. */
function presentProfile(person: MemberRow): object {
  const { first_name, last_name } = person;
  return {
    ...presentMember(person),
    email: '',
    role: 'user',
    first_name,
    last_name,
    listed_in_directory: false,
  };
}
