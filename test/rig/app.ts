/** The real app in Chromium, served by a real `band open` in a sandbox. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AxeResults } from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { Band, CommandOptions, RunningCommand } from './band.ts';
import { launchBrowser, requireChromium } from './browser.ts';

/** The system settings behind each theme. `forced-colors` also has the browser replace the page's colours. */
const themes = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  'high-contrast': { colorScheme: 'dark', contrast: 'more' },
  'high-contrast-light': { colorScheme: 'light', contrast: 'more' },
  'forced-colors': { colorScheme: 'dark', forcedColors: 'active' },
} satisfies Record<string, BrowserContextOptions>;
export type Theme = keyof typeof themes;

export interface AppOptions {
  /** A sidebar's by default. */
  width?: number;
  height?: number;
  theme?: Theme;
  /** A phone: fingers, no hover, and a viewport that the page's tag decides. */
  touch?: boolean;
}

let browser: Browser | undefined;
const problems: string[] = [];

/**
 * Call inside `describe`, before any other hook. The suite shares one Chromium, each test's pages are closed after
 * it, and a page error or a breach of the content policy fails it.
 */
export function useApp(): void {
  before(async function () {
    browser = await launchBrowser(requireChromium(this));
  });
  afterEach(async function () {
    for (const context of browser?.contexts() ?? []) await context.close();
    const found = problems.splice(0);
    if (found.length === 0) return;
    const error = new Error(`The page had errors:\n${found.join('\n')}`);
    // Throwing here would skip the rest of the suite.
    (this.test as Mocha.Hook).error(error);
  });
  after(async () => {
    await browser?.close();
    browser = undefined;
  });
}

/** Starts `band open` on the project, and returns once the app has drawn. `page.context().newPage()` is a second tab. */
export async function openApp(band: Band, options?: AppOptions): Promise<Page> {
  const [{ url }, page] = await Promise.all([serveApp(band), newBrowserPage(options)]);
  const crashed = new Promise((_, reject) => page.once('pageerror', reject));
  await Promise.race([
    crashed,
    page.goto(url).then(() => page.locator('body > *:visible').first().waitFor()),
  ]);
  return page;
}

export async function serveApp(
  band: Band,
  options?: CommandOptions,
): Promise<{ command: RunningCommand; url: string }> {
  const command = band.start(['open', '--json', '--no-browser'], options);
  const { url } = await command.waitForEvent('url');
  return { command, url };
}

/** An empty page in a browser profile of its own. */
export async function newBrowserPage({
  width = 360,
  height = 720,
  theme = 'dark',
  touch = false,
}: AppOptions = {}): Promise<Page> {
  assert.ok(browser, 'Call useApp() inside the describe that opens the app.');
  const context = await browser.newContext({
    viewport: { width, height },
    hasTouch: touch,
    isMobile: touch,
    ...themes[theme],
  });
  context.setDefaultTimeout(60_000);
  context.on('weberror', (failure) => problems.push(failure.error().stack ?? failure.error().message));
  context.on('console', (message) => {
    if (/Content.Security.Policy/i.test(message.text())) problems.push(message.text());
  });
  return context.newPage();
}

export async function setTheme(page: Page, theme: Theme): Promise<void> {
  await page.emulateMedia({ contrast: 'no-preference', forcedColors: 'none', ...themes[theme] });
  // The page hears of the change, and sets its classes, just before it next draws.
  await page.evaluate('new Promise(requestAnimationFrame)');
}

/** Fails on anything that axe rates serious or critical. */
export async function assertAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate("'axe' in window"))) {
    await page.evaluate(
      fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'),
    );
  }
  const { violations } = await page.evaluate<AxeResults>(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  assert.deepEqual(serious, []);
}

/** Returns the picture's path, which is in `band-screenshots` in the temporary folder. */
export async function screenshot(page: Page, name: string): Promise<string> {
  const path = join(tmpdir(), 'band-screenshots', `${name}.png`);
  // Hiding the caret takes a style element, which the content policy refuses.
  await page.screenshot({ path, caret: 'initial' });
  return path;
}
