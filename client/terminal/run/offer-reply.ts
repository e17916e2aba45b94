/** Asks the person what comes next in a room that has come to rest. */
import {
  acceptWork,
  type BandClient,
  type Budget,
  type BudgetUse,
  isOutOfTokens,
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

/** Wider than what is valid, so that a mistyped amount is not sent to the team as a message. */
const AMOUNT = /^[$-]*[\d.,]+ ?(\$|tokens)?$/i;

/** True when the room may have work again, and false when the person is done. */
export async function offerReply(
  dialogue: Dialogue,
  client: BandClient,
  { id: roomId, budgets }: Pick<Room, 'id' | 'budgets'>,
  status: Outcome['status'],
): Promise<boolean> {
  const words = WORDS[status] ?? [];
  const usedUp = status === 'paused' && budgets?.room?.reached ? budgets.room : undefined;
  const raise = usedUp && `a higher budget, such as ${suggestBudget(usedUp)}`;
  const help = [...(raise ? [raise] : words.map((word) => `${word[0]} to ${word}`)), 'Enter to finish'];
  const act = (text: string): Promise<unknown> => {
    const word = words.find((one) => [one, one[0]].includes(text.toLowerCase()));
    if (word) return client.request(word === 'accept' ? acceptWork : resumeRoom, { roomId });
    if (raise && AMOUNT.test(text)) return amendBudget(client, roomId, parseAmount(text, raise));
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

function suggestBudget(use: BudgetUse): string {
  return isOutOfTokens(use) ? `${use.spent.tokens * 2} tokens` : `$${Math.ceil(use.spent.usd * 2)}`;
}

function parseAmount(text: string, wanted: string): Budget {
  const tokens = Number(/^(\d{1,15}) ?tokens$/i.exec(text)?.[1]);
  if (tokens) return { tokens };
  const usd = parseRate(text);
  if (usd) return { usd };
  throw new Refusal('invalid-input', `"${text}" is no amount above 0. Give ${wanted}.`);
}
