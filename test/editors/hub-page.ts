/** A shared hub's web app in Chromium, as the tests of it use it. */
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { assertAccessible, newBrowserPage, screenshot, setTheme, type AppOptions } from '../rig/app.ts';

export const WIDE: AppOptions = { width: 1280, height: 800 };
export const PHONE: AppOptions = { width: 360, height: 740, touch: true };

export const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
export const composer = (page: Page) => page.locator('.composer .cm-content');
export const message = (page: Page, text: string) => page.locator('.message', { hasText: text });
export const member = (page: Page, name: string) => page.locator('.member', { hasText: name });

export async function openHub(url: string, options: AppOptions): Promise<Page> {
  const page = await newBrowserPage(options);
  await page.goto(url);
  return page;
}

export async function signInWithKey(page: Page, apiKey: string): Promise<Page> {
  await page.getByLabel('Your key').fill(apiKey);
  await button(page, /^(Sign In|Retry)$/).click();
  await button(page, 'Sign Out').waitFor();
  return page;
}

export async function signInAtProvider(page: Page, name: string): Promise<Page> {
  await button(page, /^(Sign In|Retry)$/).click();
  await page.getByLabel('Name').fill(name);
  await button(page, 'Sign in').click();
  await button(page, 'Sign Out').waitFor();
  return page;
}

export async function write(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await button(page, 'Send (Enter)').click();
}

/** Runs axe in both themes. On a phone, every control must also be big enough, and nothing may stick out. */
export async function checkScreen(page: Page, name: string): Promise<void> {
  for (const theme of ['light', 'dark'] as const) {
    await setTheme(page, theme);
    await screenshot(page, `hub-${name}-${theme}`);
    await assertAccessible(page);
  }
  if (!(await page.evaluate("matchMedia('(pointer: coarse)').matches"))) return;
  const small = await page.evaluate(`[...document.querySelectorAll('button, input, select, summary')]
    .filter((control) => control.checkVisibility() && Math.min(control.offsetWidth, control.offsetHeight) < 44)
    .map((control) => control.outerHTML.slice(0, 120))`);
  assert.deepEqual(small, []);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), PHONE.width);
}
