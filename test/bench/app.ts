/** The browser app, for the measures that need a screen. */
import assert from 'node:assert/strict';
import { RoomPage } from '../editors/room-page.ts';
import { serveApp } from '../rig/app.ts';
import type { Band } from '../rig/band.ts';
import { chromiumProgram, launchBrowser } from '../rig/browser.ts';
import { findProgram } from '../rig/prerequisite.ts';

/** A new browser and a new `band open`, at a sidebar's size. */
export async function openInBrowser(band: Band) {
  const program = findProgram(...chromiumProgram.names);
  assert.ok(program, chromiumProgram.install);
  const [browser, { command, url }] = await Promise.all([launchBrowser(program), serveApp(band)]);
  const page = await browser.newPage({ viewport: { width: 360, height: 720 } });
  await page.goto(url);
  return {
    page,
    room: new RoomPage(page),
    async dispose() {
      await browser.close();
      command.signal('SIGTERM');
      await command.finished;
    },
  };
}

/** Source for the page: resolves with the time just after the next frame is painted. */
export const NEXT_PAINT = `new Promise((resolve) => requestAnimationFrame(() => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resolve(performance.now());
  port2.postMessage(null);
}))`;
