/** From a key in the composer to the next paint, while five agents stream and while none does. */
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { addAgent } from '../../server/protocol/index.ts';
import type { RoomPage } from '../editors/room-page.ts';
import { createBand } from '../rig/band.ts';
import { say, wordByWord } from '../rig/model/steps.ts';
import { openWindow } from '../rig/team.ts';
import { NEXT_PAINT, openInBrowser } from './app.ts';
import { pauseBetween, percentile, using } from './measuring.ts';
import type { Row } from './row.ts';

const NAMES = ['One', 'Two', 'Three', 'Four', 'Five'];
const TYPED = 'please keep the old name of the option too '.repeat(5);
const WORD_MS = 25;
const PARAGRAPH = 'The parser keeps its place in `stream.ts`, so a **retry** reads no byte twice. '.repeat(4);

export function typing(): Promise<Row[]> {
  return using(createBand(), async (band) => {
    const window = await openWindow(band);
    for (const name of NAMES)
      await window.client.request(addAgent, { name, harness: 'claude-code', role: 'consultant' });
    const everyone = NAMES.map((name) => `@${name}`).join(' ');
    band.model.script(
      '',
      NAMES.map(() => say(PARAGRAPH)),
    );
    const watched = await window.start(`${everyone} what do you think?`);
    await watched.rest();

    return using(openInBrowser(band), async ({ page, room }) => {
      await room.open(watched.view.room.title);
      await page.evaluate(`addEventListener('keydown', async ({ timeStamp }) => {
        window.delays.push((await ${NEXT_PAINT}) - timeStamp);
      }, true)`);
      // The first round warms the page up.
      await type(room);
      const idle = await type(room);

      let isTyping = true;
      const answer = wordByWord(`${PARAGRAPH}\n\n`.repeat(60), async () => {
        if (isTyping) await delay(WORD_MS);
      });
      band.model.script(
        '',
        NAMES.map(() => answer),
      );
      await watched.send(`${everyone} say more.`);
      await band.model.waitForRequest(() => band.model.requests.length >= 2 * NAMES.length);
      const streaming = await type(room);
      assert.equal(watched.messages().length, NAMES.length + 2, 'An agent ended before the typing did.');
      isTyping = false;
      await watched.rest();
      idle.push(...(await type(room)));
      return [
        {
          measure: 'Keystroke to paint while five agents stream, p95',
          unit: 'ms',
          figure: percentile(95, streaming),
          baseline: { name: 'an idle room', figure: percentile(95, idle) },
          target: { timesBaseline: 1.5 },
        },
      ];
    });
  });
}

async function type({ page, composer }: RoomPage): Promise<number[]> {
  await page.evaluate('window.delays = []');
  await composer.fill('');
  await page.evaluate(`${NEXT_PAINT}.then(() => (window.delays = []))`);
  for (const key of TYPED) {
    await page.keyboard.type(key);
    await pauseBetween(60, 140);
  }
  const delays = await page.evaluate<number[]>(`${NEXT_PAINT}.then(() => window.delays)`);
  assert.equal(delays.length, TYPED.length);
  return delays;
}
