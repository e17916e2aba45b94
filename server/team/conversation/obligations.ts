/** Who is waiting for an agent's answer in one room, and whose answer it is waiting for. */
import type { HubMessage } from '../../hub/client/model.ts';

export interface Obligations {
  /** Unanswered, oldest first. A `feedback` one follows the agent's own hand-off, and lapses with its turn. */
  requests: { messageId: string; senderId: string; feedback: boolean }[];
  /** Those it asked a question: their next message is a reply, and no request. */
  asked: string[];
  /** Those it wrote to unprompted. */
  handedTo: string[];
  lastRequesterId: string | null;
  /** The newest messages counted, so that a repeat is not counted again. */
  counted: string[];
  /** The room's last sequence when the oldest unfinished turn began. What it sent later belongs to that work. */
  unfinishedAfter: number | null;
  /** Unfinished work that a later turn took up only in part. */
  leftOver?: LeftOver[];
}

export interface LeftOver {
  /** The messages that have yet to come again. */
  messageIds: string[];
  /** The sequences of what the unfinished tries sent lie in this span. */
  after: number;
  upTo: number;
}

export const noObligations: Obligations = {
  requests: [],
  asked: [],
  handedTo: [],
  lastRequesterId: null,
  counted: [],
  unfinishedAfter: null,
};

const COUNTED_KEPT = 200;

export function afterReceiving(before: Obligations, message: Pick<HubMessage, 'id' | 'sender'>): Obligations {
  if (before.counted.includes(message.id)) return before;
  const senderId = message.sender.id;
  const after = {
    ...before,
    asked: before.asked.filter((id) => id !== senderId),
    handedTo: before.handedTo.filter((id) => id !== senderId),
    counted: [...before.counted, message.id].slice(-COUNTED_KEPT),
  };
  if (before.asked.includes(senderId)) return after;
  const feedback = before.handedTo.includes(senderId);
  return {
    ...after,
    requests: [...before.requests, { messageId: message.id, senderId, feedback }].slice(-COUNTED_KEPT),
    lastRequesterId: feedback ? before.lastRequesterId : senderId,
  };
}

/**
 * A `declared` question leaves its recipient's request open. Text that only reads like one (`apparent`)
 * answers it, because reports often end with an offer.
 */
export function afterSending(
  before: Obligations,
  recipientIds: string[],
  question: 'declared' | 'apparent' | 'none',
): Obligations {
  const waitsForAnswer = (id: string): boolean => before.requests.some(({ senderId }) => senderId === id);
  const answered = question === 'declared' ? [] : recipientIds.filter(waitsForAnswer);
  const others = recipientIds.filter((id) => !answered.includes(id));
  const list = question === 'none' ? 'handedTo' : 'asked';
  return {
    ...before,
    requests: before.requests.filter(({ senderId }) => !answered.includes(senderId)),
    [list]: [...new Set([...before[list], ...others])],
  };
}

/** `declinedIds` are the messages that the agent met with `no_reply`. */
export function afterTurn(before: Obligations, declinedIds: string[]): Obligations {
  // An agent that falls silent while it waits for a teammate still owes its answer.
  const dismissed = before.asked.length + before.handedTo.length > 0 ? [] : declinedIds;
  const requests = before.requests.filter(
    ({ messageId, feedback }) => !feedback && !dismissed.includes(messageId),
  );
  return { ...before, requests, unfinishedAfter: null };
}

/** A person reads the whole room, so closing text answers their aside even when it is addressed to a teammate. */
export function afterClosing(before: Obligations, heard: Pick<HubMessage, 'id' | 'sender'>[]): Obligations {
  const asides = heard.flatMap(({ id, sender }) => (sender.kind === 'person' ? id : []));
  return { ...before, requests: before.requests.filter(({ messageId }) => !asides.includes(messageId)) };
}

export function nextToAnswer({ requests, lastRequesterId }: Obligations, present: string[]): string | null {
  const inOrder = [...requests.filter((request) => !request.feedback), ...requests];
  const candidates = [...inOrder.map(({ senderId }) => senderId), lastRequesterId];
  return candidates.find((id) => id !== null && present.includes(id)) ?? null;
}
