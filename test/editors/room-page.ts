/** A room in the browser app, and the things that a person does in it. */
import type { Locator, Page } from 'playwright-core';

export class RoomPage {
  readonly timeline: Locator;
  readonly composer: Locator;

  constructor(readonly page: Page) {
    this.timeline = page.locator('.timeline');
    this.composer = page.getByRole('textbox', { name: /^(Task|Message)$/ });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  message(text: string): Locator {
    return this.page.getByRole('article', { name: /^Message from/ }).filter({ hasText: text });
  }

  async open(title: string): Promise<void> {
    await this.page.getByText(title, { exact: true }).click();
    await this.settled();
  }

  /** Opens a message from the search on the Chats tab. */
  async find(words: string, excerpt: string): Promise<void> {
    await this.page.getByLabel('Search chats').fill(words);
    await this.page.getByLabel('Matching messages').getByText(excerpt).click();
    await this.settled();
  }

  async send(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.button(/^Send/).click();
  }

  async toggleFilter(...names: string[]): Promise<void> {
    await this.button('Filter').click();
    for (const name of names) await this.page.getByRole('menuitemcheckbox', { name, exact: true }).click();
    await this.page.keyboard.press('Escape');
    await this.settled();
  }

  /** Waits until the last scroll is drawn and no page is on its way. */
  async settled(): Promise<void> {
    await this.page.evaluate('new Promise(requestAnimationFrame)');
    await this.page.locator('.feed[aria-busy=false]').waitFor({ state: 'attached' });
  }

  async scrollBy(pixels: number): Promise<void> {
    await this.timeline.evaluate((timeline, top) => timeline.scrollBy({ top }), pixels);
    await this.settled();
  }

  /** Each row in sight, with its distance from the top edge. */
  rowsInSight(): Promise<{ text: string; top: number }[]> {
    return this.timeline.evaluate((timeline) => {
      const edge = timeline.getBoundingClientRect();
      return [...timeline.querySelectorAll('article')].flatMap((row) => {
        const { top, bottom } = row.getBoundingClientRect();
        const text = (row.querySelector('.markdown') ?? row).textContent;
        return bottom > edge.top + 1 && top < edge.bottom - 1 ? [{ text, top: top - edge.top }] : [];
      });
    });
  }

  distanceFromEnd(): Promise<number> {
    return this.timeline.evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight);
  }

  async heldEntries(): Promise<number> {
    return Number(await this.page.getByRole('feed').getAttribute('data-held-entries'));
  }
}
