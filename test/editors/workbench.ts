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
    // The whole label: the highlighted start of `Band: Open Settings` also reads `Band: Open`.
    const hasText = new RegExp(`^${title.replace(/\W/g, '\\$&')}$`);
    const row = this.page.locator('.quick-input-list .monaco-list-row .label-name', { hasText });
    // The palette lists what was registered when it opened, and a new window may still be loading extensions.
    // It also closes when a view that is still opening takes the focus.
    for (let tries = 1; ; tries++) {
      await this.page.keyboard.press('F1');
      try {
        await this.page.locator('.quick-input-widget input').fill(`>${title}`, { timeout: 3000 });
        await row.first().click({ trial: true, timeout: 3000 });
        break;
      } catch (error) {
        if (tries === 20) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
    await row.first().click();
  }

  /** Chooses from the list that a command has opened. */
  async pick(label: string): Promise<void> {
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).click();
  }

  /** Answers a file dialog, which in a remote window is a field for the path. */
  async choosePath(path: string): Promise<void> {
    const dialog = this.page.locator('.quick-input-widget');
    await dialog.locator('.monaco-list-row').first().waitFor();
    await dialog.getByRole('textbox').fill(path);
    // The dialog drops an Enter that comes while it reads the typed folder, and has no event for the end of that.
    for (let tries = 1; ; tries++) {
      await this.page.keyboard.press('Enter');
      try {
        return await dialog.waitFor({ state: 'hidden', timeout: 10_000 });
      } catch (error) {
        if (tries === 9) throw error;
      }
    }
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
    await this.status(/^\s*Band(: Working|: Needs you)?\s*$/).waitFor();
    await this.composer.fill(text);
    await this.composer.press('Enter');
  }

  async draft(): Promise<string> {
    const lines = this.composer.locator('.cm-line:not(:has(.cm-placeholder))');
    await this.composer.waitFor();
    return (await lines.allTextContents()).join('\n');
  }

  focused(control: Locator): Locator {
    return control.and(this.sidebar.locator(':focus'));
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

  async openToast(text: string): Promise<void> {
    await this.toast(text).getByRole('button', { name: 'Open', exact: true }).click();
  }

  status(text: string | RegExp): Locator {
    return this.page.locator('.statusbar-item', { hasText: text });
  }

  /** The count on Band's icon. */
  get badge(): Locator {
    return this.page.locator('.activitybar .action-item:has(a[aria-label^="Band"]) .badge');
  }

  private async ready(): Promise<void> {
    await this.page.locator('.activitybar a.action-label[aria-label^="Band"]').waitFor();
  }
}
