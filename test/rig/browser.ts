/** The system's Chromium, driven by Playwright. */
import { chromium, type Browser } from 'playwright-core';
import { requireProgram } from './prerequisite.ts';

export const chromiumProgram = {
  names: [
    'chromium',
    'chromium-browser',
    'google-chrome',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ],
  install: 'Install Chromium, for example with "apt-get install chromium".',
};

/** Call from `before(function () { … })`. Returns the program's path, or skips the suite. */
export function requireChromium(suite: Mocha.Context): string {
  return requireProgram(suite, chromiumProgram);
}

export function launchBrowser(executablePath: string): Promise<Browser> {
  // Headless Chromium hides scroll bars, and they take room that a narrow sidebar would miss.
  return chromium.launch({ executablePath, ignoreDefaultArgs: ['--hide-scrollbars'] });
}
