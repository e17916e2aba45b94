/** Opening a room of 100,000 messages in the app, beside one of 1,000. */
import { setTimeout as delay } from 'node:timers/promises';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { createBand, type Band } from '../rig/band.ts';
import { seedLongRoom } from '../rig/long-room.ts';
import { NEXT_PAINT, openInBrowser } from './app.ts';
import { median, residentMebibytes, using } from './measuring.ts';
import type { Row } from './row.ts';

const [LONG, SHORT] = [100_000, 1000];
const ROUNDS = 7;

type Opening = Awaited<ReturnType<typeof open>>;

export function longRoom(): Promise<Row[]> {
  return using(createBand(), (longBand) =>
    using(createBand(), async (shortBand) => {
      await seedLongRoom(longBand, LONG);
      await seedLongRoom(shortBand, SHORT);
      const [long, short]: [Opening[], Opening[]] = [[], []];
      while (long.length < ROUNDS) {
        long.push(await open(longBand, LONG));
        short.push(await open(shortBand, SHORT));
      }
      const row = (what: string, unit: Row['unit'], field: keyof Opening): Row => ({
        measure: `A room of 100,000 messages: ${what}`,
        unit,
        figure: median(long.map((opening) => opening[field])),
        baseline: { name: 'a room of 1,000', figure: median(short.map((opening) => opening[field])) },
        target: { timesBaseline: 1.5 },
      });
      return [
        row('click to paint', 'ms', 'milliseconds'),
        row("the server's memory", 'MiB', 'server'),
        row("the page's heap", 'MiB', 'page'),
      ];
    }),
  );
}

/** With a new server and a new browser, so that neither has anything cached. */
async function open(band: Band, messageCount: number) {
  const opening = await using(openInBrowser(band), async ({ page }) => {
    const title = page.getByText('A long room', { exact: true });
    await title.waitFor();
    await delay(1000);
    const painted = page.evaluate<number>(`(async () => {
      const { timeStamp } = await new Promise((resolve) => addEventListener('click', resolve, true));
      for (;;) {
        const isThere = document.querySelector('.timeline')?.textContent.includes('Message ${messageCount}.');
        const paintedAt = await ${NEXT_PAINT};
        if (isThere) return paintedAt - timeStamp;
      }
    })()`);
    await title.click();
    const milliseconds = await painted;
    const inspector = await page.context().newCDPSession(page);
    await inspector.send('HeapProfiler.collectGarbage');
    const { usedSize } = await inspector.send('Runtime.getHeapUsage');
    return { milliseconds, server: residentMebibytes(await band.serverPid()), page: usedSize / 2 ** 20 };
  });
  await stopRunningServer({ home: band.bandHome, environment: band.environment });
  return opening;
}
