/** Tells `band doctor` whether this machine can be kept awake, by holding it for a moment. */
import { setTimeout as delay } from 'node:timers/promises';
import { takeHold } from './hold.ts';

const ANSWER_MS = 5000;

export async function powerStatus(isEnabled: boolean): Promise<{ available: boolean; detail: string }> {
  if (!isEnabled && process.platform !== 'win32')
    return {
      available: false,
      detail: 'Set agents.preventIdleSleep to keep this machine awake while agents run.',
    };
  const hold = takeHold();
  hold.release();
  const silence = delay(ANSWER_MS, 'The system did not answer a request to stay awake.', { ref: false });
  const problem = await Promise.race([hold.ended, silence]);
  return { available: !problem, detail: problem ?? `While agents run, through ${hold.means}` };
}
