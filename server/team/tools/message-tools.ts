/** Room tools for talking, reading the room and choosing who is in it. */
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import type { HubMessage, HubParticipant } from '../../hub/client/model.ts';
import { clip } from '../clip.ts';
import { requireByName } from '../conversation/addressing.ts';
import { findByName, listNames } from '../conversation/mentions.ts';
import { describeRoster, renderPrompt } from '../conversation/prompt.ts';
import type { Seat } from '../services.ts';
import type { Voice } from '../session/voice.ts';
import { defineTool, wholeNumber } from './define.ts';

const PAGE_BYTES = 30_000;

export function messageTools(seat: Seat, currentVoice: () => Voice | undefined): RoomTool[] {
  const { hub, roomId, agentId } = seat;
  return [
    defineTool(
      'send_message',
      'Post to the room and wake those in mentions. Replies arrive in a later turn: never wait for one.',
      {
        content: z.string(),
        mentions: z.array(z.string()).describe('Names of the recipients'),
        question: z.boolean().optional().describe('True if you need an answer to go on'),
      },
      async ({ content, mentions, question }) => {
        const voice = currentVoice();
        if (!voice) throw new Error('Nothing was sent, because no turn is running.');
        const recipients = await findRecipients(seat, mentions);
        const { sequence } = await voice.send(content, recipients, question);
        return `Sent to ${listNames(recipients)} as message ${sequence}.`;
      },
    ),
    defineTool(
      'no_reply',
      'End without posting anything, when nobody needs to hear from you.',
      { reason: z.string().optional() },
      // A turn that ends with no text at all makes Claude Code ask the model again.
      () => Promise.resolve('End your turn with one word. It will not be posted.'),
    ),
    defineTool(
      'read_room',
      "Read the room's latest messages, also those not sent to you.",
      { before: wholeNumber.optional().describe('A message number'), limit: wholeNumber.optional() },
      async ({ before, limit = 20 }) => {
        const page = await hub.listMessages(roomId, { before, limit: Math.min(limit, 100) });
        const messages = newestThatFit(page.messages.filter(({ type }) => type === 'text'));
        const first = (messages[0] ?? page.messages[0])?.sequence ?? 1;
        const note = first > 1 ? `For earlier messages, pass before: ${first}.` : "This is the room's start.";
        return renderPrompt([{ note }, ...messages.map((message) => ({ message }))]);
      },
    ),
    defineTool('list_participants', 'List who is in the room, and who can be added.', {}, async () => {
      const [room, peers] = await Promise.all([hub.getRoom(roomId), hub.listPeers(roomId)]);
      const absent = peers.filter(({ id }) => !room.participants.some((present) => present.id === id));
      return (
        describeRoster(room, agentId) + (absent.length > 0 ? `\nCan be added: ${listNames(absent)}` : '')
      );
    }),
    defineTool(
      'add_participant',
      'Add an agent to the room. It wakes only when mentioned.',
      { name: z.string() },
      async ({ name }) => {
        const peer = requireByName(await hub.listPeers(roomId), name);
        await hub.addParticipant(roomId, peer.id);
        return `${peer.name} is in the room.`;
      },
    ),
  ];
}

async function findRecipients({ hub, roomId, agentId }: Seat, names: string[]): Promise<HubParticipant[]> {
  const { participants } = await hub.getRoom(roomId);
  const others = participants.filter(({ id }) => id !== agentId);
  const choices = `Nothing was sent. Use one of: ${listNames(others)}.`;
  const recipients = new Set<HubParticipant>();
  for (const name of names) {
    const recipient = findByName(participants, name);
    if (!recipient) {
      const absent = findByName(await hub.listPeers(roomId), name);
      const hint = absent ? ` To bring in ${absent.name}, call add_participant first.` : '';
      throw new Error(`Nobody in this room is named ${JSON.stringify(name)}. ${choices}${hint}`);
    }
    if (recipient.id !== agentId) recipients.add(recipient);
  }
  if (recipients.size === 0) throw new Error(`mentions must name someone other than you. ${choices}`);
  return [...recipients];
}

function newestThatFit(messages: HubMessage[]): HubMessage[] {
  const fitting: HubMessage[] = [];
  let bytes = 0;
  for (const message of messages.toReversed()) {
    const text = clip(message.text, PAGE_BYTES);
    bytes += Buffer.byteLength(text);
    if (bytes > PAGE_BYTES) break;
    fitting.unshift({ ...message, text });
  }
  return fitting;
}
