/** Leads the person to a sign-in that goes on in the browser. */
import { openInBrowser } from './open/default-browser.ts';
import { type OutputOptions, print, warn } from './output.ts';
import { printableLine } from './show/text.ts';

/** `page` is also the JSON line. */
export function offerSignInPage(
  options: OutputOptions & { browser: boolean },
  page: { type: string; url: string },
): void {
  print(options, page, [
    'Sign in at this address, in a browser on this machine. Ctrl+C cancels.',
    printableLine(page.url),
  ]);
  if (options.browser) openInBrowser(page.url, () => warn('No browser opened. Open the address yourself.'));
}
