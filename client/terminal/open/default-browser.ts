/** Shows an address in the person's default browser. No shell ever sees it. */
import { spawn } from 'node:child_process';

/** `onFailure` may come late or never: some openers last as long as the browser that they start. */
export function openInBrowser(url: string, onFailure: () => void): void {
  const [program, ...words] = opener();
  // Its own process group, so that Ctrl+C here does not close the browser.
  spawn(program, [...words, url], { stdio: 'ignore', detached: true })
    .on('error', onFailure)
    .on('exit', (code) => code !== 0 && onFailure())
    .unref();
}

function opener(): [string, ...string[]] {
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32.exe', 'url.dll,FileProtocolHandler'];
  return ['xdg-open'];
}
