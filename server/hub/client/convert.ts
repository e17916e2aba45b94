/** Converts between the wire's shapes and the model that the rest of the server uses. */
import type * as wire from '../wire/shapes.ts';
import type * as requests from '../wire/team-requests.ts';
import type { Settlement } from './hub.ts';
import type {
  Execution,
  HubAgent,
  HubFile,
  HubMessage,
  HubParticipant,
  HubRoom,
  HubSearchHit,
  HubTask,
  Member,
  OutgoingMessage,
  Progress,
} from './model.ts';

const kinds = { User: 'person', Agent: 'agent' } as const;

export function toMember({ id, name, type, team }: wire.WireMember): Member {
  return { id, name, kind: kinds[type], ownerId: team.owner_id };
}

export function toAgent(agent: wire.WireAgent): HubAgent {
  const { role, key } = agent.team;
  return { ...toMember(agent), description: agent.description, role, ...(key && { teamKey: key }) };
}

export function toExecution(execution: wire.WireExecution): Execution {
  return {
    id: execution.id,
    agentId: execution.agent_id,
    roomId: execution.chat_room_id,
    stoppedAt: execution.stopped_at === null ? null : Date.parse(execution.stopped_at),
    stoppedById: execution.team.stopped_by_id,
    revision: execution.team.revision,
  };
}

function toParticipant(participant: wire.WireParticipant): HubParticipant {
  const { role, presence, state, execution } = participant.team;
  return {
    ...toMember(participant),
    role,
    ...(presence && { presence }),
    ...(state && { state }),
    ...(execution && { execution: toExecution(execution) }),
  };
}

export function toRoom({ id, title, status, inserted_at, last_message_at, team }: wire.WireRoom): HubRoom {
  return {
    id,
    title,
    ownerId: team.owner_id,
    createdAt: Date.parse(inserted_at),
    updatedAt: Date.parse(last_message_at ?? inserted_at),
    participants: team.participants.map(toParticipant),
    leadId: team.lead_id,
    lastSequence: team.last_sequence,
    pause: team.pause,
    backlog: team.backlog.map(({ agent_id, waiting, in_turn, failed, failure }) => ({
      agentId: agent_id,
      waiting,
      inTurn: in_turn,
      failed,
      ...(failure !== null && { failure }),
    })),
    openTasks: team.open_tasks,
    archived: status === 'archived',
    unread: team.unread,
  };
}

export function toMessage(message: wire.WireMessage): HubMessage {
  const { sequence, text, mentions, question, receipts, sender_owner_id } = message.team;
  return {
    id: message.id,
    roomId: message.chat_room_id,
    sequence,
    at: Date.parse(message.inserted_at),
    type: message.message_type,
    sender: {
      id: message.sender_id,
      name: message.sender_name,
      kind: kinds[message.sender_type],
      ownerId: sender_owner_id,
    },
    text,
    mentions,
    question,
    receipts: receipts.map(({ agent_id, state, attempts, reason }) => ({
      agentId: agent_id,
      state,
      attempts,
      ...(reason !== null && { reason }),
    })),
    attachments: message.attachments.map(toFile),
  };
}

export function toFile({ id, name, content_type, bytes }: wire.WireFile): HubFile {
  return { id, name, contentType: content_type, bytes };
}

export function toSearchHit(hit: wire.WireSearchHit): HubSearchHit {
  return {
    roomId: hit.chat_room_id,
    roomTitle: hit.chat_room_title,
    sequence: hit.sequence,
    at: Date.parse(hit.inserted_at),
    senderName: hit.sender_name,
    excerpt: hit.excerpt,
  };
}

export function toTask(task: wire.WireTask): HubTask {
  return {
    id: task.id,
    number: task.number,
    subject: task.subject,
    detail: task.detail,
    status: task.state === 'active' ? task.overall_status : 'cancelled',
    assignees: task.assignments.map(({ assignee: { id, name } }) => ({ id, name })),
    updatedAt: Date.parse(task.updated_at),
  };
}

export function fromOutgoing({
  text,
  mentions,
  question,
  attachmentIds,
  idempotencyKey,
}: OutgoingMessage): requests.Outgoing {
  return { text, mentions, question, attachment_ids: attachmentIds, idempotency_key: idempotencyKey };
}

export function fromProgress(progress: Progress | undefined): requests.Progress | undefined {
  return progress && { used_tools: progress.usedTools, changed_files: progress.changedFiles };
}

export function fromSettlement(settlement: Settlement): requests.Settlement {
  const message_ids = settlement.messageIds;
  switch (settlement.state) {
    case 'waiting':
      return { state: 'waiting', message_ids };
    case 'failed':
      return { state: 'failed', message_ids, reason: settlement.reason };
    case 'done': {
      const closing_message = settlement.closingMessage && fromOutgoing(settlement.closingMessage);
      return { state: 'done', message_ids, closing_message, progress: fromProgress(settlement.progress) };
    }
  }
}
