/** The published routes that only people have, under `/me`. */
import { presentAgent, presentProfile, presentRoomHeading } from '../present.ts';
import { invalid } from '../refusal.ts';
import { deleteAgent, listAgents, registerAgent } from '../store/agents.ts';
import { sequenceAt, transcript } from '../store/history.ts';
import { nameKey, updateMember } from '../store/members.ts';
import { emailOf } from '../store/profiles.ts';
import { deleteRoom } from '../store/rooms.ts';
import type { Database, MemberRow } from '../store/tables.ts';
import { one, paged } from '../wire/envelopes.ts';
import * as requests from '../wire/requests.ts';
import * as wire from '../wire/shapes.ts';
import { parameter, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';
import { pageOfList, pageOfMessages, readPaging } from './paging.ts';

export function humanRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /profile', {
    name: 'getProfile',
    summary: 'Read your profile',
    answer: one(wire.WireProfile),
    handle: ({ var: { caller, store } }) => profileOf(store.database, caller),
  });

  serve(app, 'PUT /profile', {
    name: 'updateProfile',
    summary: 'Change your first or last name',
    body: requests.UpdateProfile,
    answer: one(wire.WireProfile),
    handle: ({ var: { caller, store } }, { body }) =>
      store.write(async (work) => profileOf(work.database, await updateMember(work, caller.id, body.user))),
  });

  serve(app, 'POST /agents/register', {
    name: 'registerAgent',
    summary: 'Register an agent; this is the only time that its key is shown',
    body: requests.RegisterAgent,
    answer: one(wire.WireRegistration),
    creates: 'always',
    async handle({ var: { caller, store } }, { body }) {
      const { name, description, team } = body.agent;
      const profile = { name, description, role: team?.role ?? null, team_key: team?.key ?? '' };
      const { agent, apiKey } = await store.write((work) => registerAgent(work, caller, profile));
      return { data: { agent: presentAgent(agent), credentials: { api_key: apiKey } } };
    },
  });

  serve(app, 'GET /agents', {
    name: 'listAgents',
    summary: 'List your agents',
    query: requests.AgentsQuery,
    answer: paged(wire.WireAgent),
    async handle({ var: { caller, store } }, { query }) {
      const { name = '', is_external, listed_in_directory, sort, order } = query;
      const agents = (await listAgents(store.database, caller))
        .filter((agent) => agent.name_key.includes(nameKey(name)))
        .map(presentAgent)
        .filter((agent) => agent.is_external === (is_external ?? agent.is_external))
        .filter((agent) => agent.listed_in_directory === (listed_in_directory ?? agent.listed_in_directory));
      return pageOfList(readPaging(query), agents, (agent) => [nameKey(agent[sort]), agent.id], order);
    },
  });

  serve(app, 'DELETE /agents/:agent', {
    name: 'deleteAgent',
    summary: 'Delete an agent: its key is revoked and it leaves every room',
    query: requests.DeleteAgentQuery,
    answer: one(wire.WireDeletedAgent),
    async handle(call, { query }) {
      const { caller, store } = call.var;
      const { agent, executions } = await store.write((work) =>
        deleteAgent(work, caller, parameter(call, 'agent'), query.force ?? false),
      );
      const { id, name, description } = agent;
      return { data: { id, name, description, executions_deleted: executions } };
    },
  });

  serve(app, 'DELETE /chats/:room', {
    name: 'deleteRoom',
    summary: 'Delete a room that you own, with everything in it',
    answer: one(wire.WireRoomHeading),
    handle: (call) =>
      writeRoom(call, async (work) => {
        await deleteRoom(work);
        // Before the commit, so that no crash leaves files which nothing refers to.
        await call.var.shelf.removeRoom(work.room.id);
        return { data: presentRoomHeading(work.room) };
      }),
  });

  serve(app, 'GET /chats/:room/messages', {
    name: 'listMessages',
    summary: 'List messages and events, newest first',
    query: requests.TranscriptQuery,
    answer: paged(wire.WireMessage),
    handle(call, { query }) {
      const { message_type, since } = query;
      const paging = readPaging(query);
      if (paging.cursor && since !== undefined) throw invalid('since', 'cannot be combined with a cursor');
      return readRoom(call, async (view) => {
        const after = since === undefined ? undefined : await sequenceAt(view, since);
        return pageOfMessages(paging, view, transcript(view, message_type), { order: 'desc', after });
      });
    },
  });

  return app;
}

async function profileOf(database: Database, person: MemberRow): Promise<{ data: wire.WireProfile }> {
  return { data: presentProfile(person, await emailOf(database, person.id)) };
}
