/** Our additions for the hub as a whole, for agents' identities and for a room's settings. */
import { limits } from '../../protocol/limits.ts';
import { presentAgent, presentParticipant, presentRoom, presentSearchHit } from '../present.ts';
import { replaceAgentKey, updateAgent } from '../store/agents.ts';
import { markRead } from '../store/attention.ts';
import { continueRoom } from '../store/hops.ts';
import { changeRank } from '../store/participants.ts';
import { updateRoom } from '../store/rooms.ts';
import { searchMessages } from '../store/search.ts';
import { one, some } from '../wire/envelopes.ts';
import * as wire from '../wire/shapes.ts';
import * as requests from '../wire/team-requests.ts';
import { parameter, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';

const capabilities = {
  features: [
    'agent_updates',
    'agent_keys',
    'team_keys',
    'room_updates',
    'pauses',
    'transcript',
    'idempotent_send',
    'idempotent_create',
    'claims',
    'tasks',
    'board',
    'read_marks',
    'search',
    'executions',
    'presence',
  ],
  limits: {
    message_characters: limits.messageCharacters,
    body_bytes: limits.frameBytes,
    room_participants: limits.roomParticipants,
    attachments: limits.attachments,
    file_bytes: limits.attachmentBytes,
  },
};

export function teamRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /capabilities', {
    name: 'getCapabilities',
    summary: "List the hub's features and limits",
    answer: one(wire.WireCapabilities),
    handle(call) {
      const features = [
        ...capabilities.features,
        ...call.var.features,
        ...(call.var.shelf.isOpen ? ['files'] : []),
      ];
      return { data: { ...capabilities, features } };
    },
  });

  serve(app, 'POST /search', {
    name: 'search',
    summary: 'Find text messages in your rooms, newest first',
    key: 'person',
    body: requests.Search,
    answer: some(wire.WireSearchHit),
    async handle({ var: { caller, store } }, { body }) {
      const { hits, hasMore } = await store.read((database) => searchMessages(database, caller, body));
      return { data: hits.map(presentSearchHit), metadata: { has_more: hasMore } };
    },
  });

  serve(app, 'PATCH /agents/:agent', {
    name: 'updateAgent',
    summary: 'Change an agent of yours',
    key: 'person',
    body: requests.ChangeAgent,
    answer: one(wire.WireAgent),
    async handle(call, { body }) {
      const { caller, store } = call.var;
      const agent = await store.write((work) => updateAgent(work, caller, parameter(call, 'agent'), body));
      return { data: presentAgent(agent) };
    },
  });

  serve(app, 'POST /agents/:agent/key', {
    name: 'replaceAgentKey',
    summary: "Replace an agent's key, which closes its socket",
    key: 'person',
    answer: one(wire.WireCredentials),
    creates: 'always',
    async handle(call) {
      const { caller, store } = call.var;
      const api_key = await store.write((work) => replaceAgentKey(work, caller, parameter(call, 'agent')));
      return { data: { api_key } };
    },
  });

  serve(app, 'PATCH /chats/:room', {
    name: 'updateRoom',
    summary: 'Change a room that you own',
    key: 'person',
    body: requests.ChangeChat,
    answer: one(wire.WireRoom),
    handle: async (call, { body }) => ({
      data: presentRoom(await writeRoom(call, (work) => updateRoom(work, body))),
    }),
  });

  serve(app, 'PATCH /chats/:room/participants/:member', {
    name: 'updateParticipant',
    summary: "Change a participant's role in a room that you own",
    key: 'person',
    body: requests.ChangeParticipant,
    answer: one(wire.WireParticipant),
    async handle(call, { body }) {
      const changed = await writeRoom(call, (work) => changeRank(work, parameter(call, 'member'), body.role));
      return { data: presentParticipant(changed) };
    },
  });

  serve(app, 'POST /chats/:room/continue', {
    name: 'continueRoom',
    summary: 'Lift a pause and reset both hop counts',
    key: 'person',
    handle: (call) => writeRoom(call, continueRoom),
  });

  serve(app, 'POST /chats/:room/read', {
    name: 'markRead',
    summary: 'Move your read mark up',
    key: 'person',
    body: requests.MarkRead,
    handle: (call, { body }) => writeRoom(call, (work) => markRead(work, body.sequence)),
  });

  return app;
}
