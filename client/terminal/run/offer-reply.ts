/** Asks the person what comes next in a room that has come to rest. */
import {
  acceptWork,
  type BandClient,
  type Outcome,
  parseRate,
  Refusal,
  resumeRoom,
  type Room,
  sendMessage,
} from '../../sdk/index.ts';
import { amendBudget } from '../../sdk/room-limits.ts';
import { bold, dim, red } from '../show/style.ts';
import { indented, printable } from '../show/text.ts';
import { sendOnce } from './outage.ts';
import type { Dialogue } from './screen.ts';

/** Each is also taken by its first letter. */
const WORDS: Partial<Record<Outcome['status'], string[]>> = {
  paused: ['continue'],
  failed: ['retry'],
  unverified: ['continue', 'accept'],
};

/** True when the room may have work again, and false when the person is done. */
export async function offerReply(
  dialogue: Dialogue,
  client: BandClient,
  { id: roomId, budgets }: Room,
  status: Outcome['status'],
): Promise<boolean> {
  const words = WORDS[status] ?? [];
  const canRaise = status === 'paused' && budgets?.room?.reached && budgets.room.limit.usd !== undefined;
  const help = [
    ...(canRaise ? ['an amount such as $5 for a new budget'] : words.map((word) => `${word[0]} to ${word}`)),
    'Enter to finish',
  ];
  const act = (text: string): Promise<unknown> => {
    const word = words.find((one) => [one, one[0]].includes(text.toLowerCase()));
    if (word) return client.request(word === 'accept' ? acceptWork : resumeRoom, { roomId });
    const usd = canRaise ? parseRate(text) : undefined;
    if (usd) return amendBudget(client, roomId, { usd });
    return sendOnce((idempotencyKey) => client.request(sendMessage, { roomId, text, idempotencyKey }));
  };

  dialogue.say(['']);
  for (;;) {
    const text = await dialogue.ask(`${bold('Reply')} ${dim(`(${help.join(', ')})`)} › `);
    if (!text) return false;
    try {
      await act(text);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      dialogue.say(indented(printable(error.message)).map(red));
    }
  }
}
