/** Converts what the hub holds into what clients are sent. */
import * as z from 'zod';
import type { HubMessage, HubTask } from '../../hub/client/model.ts';
import { EventType, TOOL_EVENTS } from '../../hub/wire/fields.ts';
import {
  oneLine,
  type Entry,
  type MessageEntry,
  type Task,
  type TimelineFilter,
  type ToolEntry,
} from '../../protocol/index.ts';

const SUMMARY_CHARACTERS = 500;
const NOTICE_EVENTS = EventType.options.filter((type) => !TOOL_EVENTS.includes(type));

/** The content of a tool event, as Band's SDKs write it. */
const ToolEvent = z.object({
  name: z.string(),
  args: z.unknown().optional(),
  output: z.unknown().optional(),
  is_error: z.boolean().nullish(),
});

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
    attachments: message.attachments,
    receipts: message.receipts.map(({ agentId, state, reason }) => ({
      agent: { id: agentId, name: mentions.find((mention) => mention.id === agentId)?.name ?? agentId },
      state,
      reason,
    })),
  };
}

/** An event that an agent elsewhere posted is shown as a tool entry, or as a notice under its name. */
export function hubEntry(message: HubMessage): Entry {
  const { type, id, at, sender, text } = message;
  if (type === 'text') return messageEntry(message);
  if (isToolEvent(message)) return toolEntry(message);
  return {
    type: 'notice',
    id,
    at,
    level: type === 'error' ? 'error' : 'info',
    text: `${sender.name}: ${text}`,
  };
}

export function isToolEvent({ type }: HubMessage): boolean {
  return TOOL_EVENTS.includes(type);
}

/** The types of the hub's messages whose entries can pass the filter; undefined for all. */
export function hubTypesFor({ types, senderIds }: TimelineFilter): HubMessage['type'][] | undefined {
  if (!types && !senderIds) return undefined;
  const wants = (type: Entry['type']): boolean => types?.includes(type) ?? true;
  return [
    ...(wants('message') ? ['text' as const] : []),
    ...(wants('tool') ? TOOL_EVENTS : []),
    ...(wants('notice') && !senderIds ? NOTICE_EVENTS : []),
  ];
}

/** A call and its result stay two entries, since a page may hold only one of them. */
function toolEntry({ type, id, at, sender, text }: HubMessage): ToolEntry {
  const event = parseToolEvent(text);
  const name = oneLine(event?.name ?? 'tool', 100);
  const isCall = type === 'tool_call';
  const detail = (event ? (isCall ? event.args : event.output) : text) ?? '';
  const output = typeof detail === 'string' ? detail : JSON.stringify(detail);
  return {
    type: 'tool',
    id,
    at,
    agent: { id: sender.id, name: sender.name },
    // The hub knows no turns.
    turnId: sender.id,
    kind: 'other',
    name,
    summary: oneLine(isCall ? `${name} ${output}` : `Result of ${name}`, SUMMARY_CHARACTERS),
    state: event?.is_error ? 'failed' : 'done',
    output,
  };
}

function parseToolEvent(text: string): z.infer<typeof ToolEvent> | undefined {
  try {
    return ToolEvent.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function taskOf({ number, subject, detail, status, assignees }: HubTask): Task {
  return { number, subject, detail, status, assignees: assignees.map(({ name }) => name) };
}
