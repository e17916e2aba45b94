/** The hooks that every VS Code suite shares: one browser for the suite, a fresh machine for each test. */
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { findPackageRoot } from '../../client/sdk/index.ts';
import { createBand, type Band } from '../rig/band.ts';
import { launchBrowser, requireChromium } from '../rig/browser.ts';
import { requireCodeServer, startCodeServer, type CodeServerOptions } from '../rig/code-server.ts';
import type { SandboxOptions } from '../rig/sandbox.ts';
import { Workbench } from './workbench.ts';

export interface Machine {
  band: Band;
  /** Opens a window, on the project unless `query` names something else. */
  openWindow: (query?: Record<string, string>) => Promise<Workbench>;
}

type StartMachine = (
  options?: SandboxOptions &
    CodeServerOptions & {
      /** Changes the machine before VS Code starts on it. */
      prepare?: (band: Band) => void;
    },
) => Promise<Machine>;

/** Call inside `describe`. A test that fails leaves a picture of each window in `test/output`. */
export function useVsCode(): StartMachine {
  let browser: Browser | undefined;
  const cleanups: (() => Promise<void>)[] = [];

  before(async function () {
    requireCodeServer(this);
    const chromium = requireChromium(this);
    browser = await launchBrowser(chromium);
  });

  afterEach(async function () {
    try {
      if (this.currentTest?.state !== 'failed') return;
      const name = join(findPackageRoot(), 'test', 'output', this.currentTest.title.replace(/\W+/g, '-'));
      const pages = browser?.contexts().flatMap((context) => context.pages()) ?? [];
      for (const [index, page] of pages.entries()) await page.screenshot({ path: `${name}-${index}.png` });
    } finally {
      for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    }
  });

  after(() => browser?.close());

  return async ({ workspaceTrust, extension, settings, prepare, ...options } = {}) => {
    const band = await createBand(options);
    cleanups.push(() => band.dispose());
    prepare?.(band);
    const server = await startCodeServer(band, { workspaceTrust, extension, settings });
    cleanups.push(() => server.stop());
    const context = await browser!.newContext({
      viewport: { width: 1100, height: 760 },
      reducedMotion: 'reduce',
    });
    cleanups.push(() => context.close());
    context.setDefaultTimeout(90_000);
    return {
      band,
      openWindow: (query = { folder: band.project.path }) => Workbench.open(context, server.url, query),
    };
  };
}
