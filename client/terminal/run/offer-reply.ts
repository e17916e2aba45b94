/** Asks the person what comes next in a room that has come to rest. */
import { type BandClient, type Outcome, Refusal, resumeRoom, sendMessage } from '../../sdk/index.ts';
import { bold, dim, red } from '../show/style.ts';
import { indented, printable } from '../show/text.ts';
import { sendOnce } from './outage.ts';
import type { Dialogue } from './screen.ts';

const RESUMING: Partial<Record<Outcome['status'], string>> = { paused: 'continue', failed: 'retry' };

/** True when the room has work again, and false when the person is done. */
export async function offerReply(
  dialogue: Dialogue,
  client: BandClient,
  roomId: string,
  status: Outcome['status'],
): Promise<boolean> {
  const word = RESUMING[status];
  const help = `(${word ? `${word[0]} to ${word}, ` : ''}Enter to finish)`;
  dialogue.say(['']);
  for (;;) {
    const text = await dialogue.ask(`${bold('Reply')} ${dim(help)} › `);
    if (!text) return false;
    try {
      if (word && [word, word[0]].includes(text.toLowerCase())) await client.request(resumeRoom, { roomId });
      else await sendOnce((idempotencyKey) => client.request(sendMessage, { roomId, text, idempotencyKey }));
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      dialogue.say(indented(printable(error.message)).map(red));
    }
  }
}
