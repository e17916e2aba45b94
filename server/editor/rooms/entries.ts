/** Converts what the hub holds into what clients are sent. */
import type { HubMessage, HubTask } from '../../hub/client/model.ts';
import type { Entry, MessageEntry, Task } from '../../protocol/index.ts';

export function messageEntry(message: HubMessage): MessageEntry {
  const { id, at, sequence, sender, text, mentions, question } = message;
  return {
    type: 'message',
    id,
    at,
    sequence,
    from: { id: sender.id, name: sender.name, kind: sender.kind },
    text,
    mentions: mentions.map(({ name }) => name),
    question,
    attachments: message.attachments ?? [],
    receipts: message.receipts.map(({ agentId, state, reason }) => ({
      agent: { id: agentId, name: mentions.find((mention) => mention.id === agentId)?.name ?? agentId },
      state,
      reason,
    })),
  };
}

/** An event that an agent elsewhere posted is shown as a notice under its name. */
export function hubEntry(message: HubMessage): Entry {
  const { type, id, at, sender, text } = message;
  if (type === 'text') return messageEntry(message);
  return {
    type: 'notice',
    id,
    at,
    level: type === 'error' ? 'error' : 'info',
    text: `${sender.name}: ${text}`,
  };
}

export function taskOf({ number, subject, detail, status, assignees }: HubTask): Task {
  return { number, subject, detail, status, assignees: assignees.map(({ name }) => name) };
}
