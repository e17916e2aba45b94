/** One VS Code window in a browser tab, and the things that a person does in it. */
import type { BrowserContext, FrameLocator, Locator, Page } from 'playwright-core';

export class Workbench {
  /** Band's webview, which lies two frames deep. */
  readonly sidebar: FrameLocator;

  private constructor(readonly page: Page) {
    this.sidebar = page.frameLocator('iframe.webview.ready[src*="band-team"]').frameLocator('#active-frame');
  }

  /** `query` names what to open: a `folder`, a `workspace` file, or with `ew` an empty window. */
  static async open(context: BrowserContext, url: string, query: Record<string, string>): Promise<Workbench> {
    const workbench = new Workbench(await context.newPage());
    await workbench.page.goto(`${url}?${new URLSearchParams(query).toString()}`);
    await workbench.ready();
    return workbench;
  }

  async runCommand(title: string): Promise<void> {
    const row = this.page.locator('.quick-input-list .monaco-list-row').getByText(title, { exact: true });
    // The palette lists what was registered when it opened, and a new window may still be loading extensions.
    for (let tries = 1; ; tries++) {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-widget input').fill(`>${title}`);
      try {
        await row.first().waitFor({ timeout: 3000 });
        break;
      } catch (error) {
        if (tries === 20) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
    await row.first().click();
  }

  async openBand(): Promise<void> {
    await this.runCommand('Band: Open');
    await this.sidebar.getByRole('main').waitFor();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
    await this.ready();
  }

  get composer(): Locator {
    return this.sidebar.getByRole('textbox', { name: /^(Task|Message)$/ });
  }

  async send(text: string): Promise<void> {
    // Both screens list the agents, or offer to make them, once the window is connected.
    await this.sidebar.getByLabel(/^(Team|Agents)$/).waitFor();
    await this.composer.fill(text);
    await this.composer.press('Enter');
  }

  button(name: string): Locator {
    return this.sidebar.getByRole('button', { name, exact: true });
  }

  /** Presses Tab until this button has the focus. */
  async tabTo(name: string): Promise<void> {
    for (let presses = 0; presses < 10; presses++) {
      await this.page.keyboard.press('Tab');
      if (await this.button(name).evaluate((button) => button.matches(':focus'))) return;
    }
    throw new Error(`Tab does not reach "${name}".`);
  }

  /** Whether the row is scrolled into the visible part of the room. */
  isInSight(row: Locator): Promise<boolean> {
    return row.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      const frame = element.closest('[role=log]')!.getBoundingClientRect();
      return top < frame.bottom && bottom > frame.top;
    });
  }

  /** The card of a waiting approval. */
  card(title: string): Locator {
    return this.sidebar.getByRole('region', { name: title });
  }

  message(from: string, text: string): Locator {
    return this.sidebar.getByRole('article', { name: `Message from ${from}` }).filter({ hasText: text });
  }

  toast(text: string): Locator {
    return this.page.locator('.notifications-toasts .notification-toast', { hasText: text });
  }

  private async ready(): Promise<void> {
    await this.page.locator('.activitybar a.action-label[aria-label^="Band"]').waitFor();
  }
}
