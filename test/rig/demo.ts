/**
 * `npm run demo`: the real tools and the real server fix a scratch project, with a scripted model behind them.
 * With `--open` it shows in the browser, and `--no-browser` then only prints the link.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createRoom, ensureTeam } from '../../server/protocol/index.ts';
import { createBand } from './band.ts';
import { enterDoorway } from './doorway.ts';
import { files, projectTestPasses, scriptTheFix, task, testCommand } from './fix-the-test.ts';
import { openTab, redeemLink } from './tab.ts';

const words = process.argv.slice(2);
const unknown = words.find((word) => word !== '--open' && word !== '--no-browser');
if (unknown) {
  console.error(`The demo does not know "${unknown}". Usage: npm run demo [-- --open [--no-browser]]`);
  process.exit(2);
}

const band = await createBand({ files });
const verdict = () => (projectTestPasses(band) ? 'passes' : 'fails');
try {
  console.log(
    'The model in this demo is scripted: it needs no account, and the cost shown is made up.\n' +
      'Claude Code, Codex, the Band server, git and the test runs are real.\n\n' +
      `The scratch project's test ${verdict()}.`,
  );
  scriptTheFix(band.model);
  const hasEndedWell = await (words.includes('--open') ? showInBrowser() : showInTerminal());
  console.log(
    `\n$ git diff\n${band.project.git('diff')}\n\nThe test now ${verdict()}. The scratch project is deleted.`,
  );
  process.exitCode = hasEndedWell ? 0 : 1;
} finally {
  await band.dispose();
}

async function showInTerminal(): Promise<boolean> {
  console.log(
    `Approvals are answered for you.\n\n$ band run "${task}" --check "${testCommand}" --approve all\n`,
  );
  // Ctrl+C reaches the command too; the sandbox is cleared away once that has stopped.
  process.on('SIGINT', () => undefined);
  const command = spawn(
    process.execPath,
    [join(band.packageRoot, 'dist', 'band.cjs'), 'run', task, '--check', testCommand, '--approve', 'all'],
    {
      cwd: band.project.path,
      env: { ...band.environment, TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR },
      stdio: ['ignore', 'inherit', 'inherit'],
    },
  );
  const [exitCode] = await once(command, 'exit');
  return exitCode === 0 && projectTestPasses(band);
}

async function showInBrowser(): Promise<boolean> {
  const doorway = enterDoorway();
  const command = band.start(['open', '--json', '--no-browser', '--port', String(doorway.port)]);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => command.signal('SIGTERM'));
  const keyboard = createInterface({ input: process.stdin, terminal: false });
  try {
    // Only the window that starts a room hosts it, and can answer its approvals.
    const first = await command.waitForEvent('url');
    const tab = await openTab(await redeemLink(first.url));
    await tab.request(ensureTeam, {});
    await tab.request(createRoom, { text: `Demo with a scripted model: ${task}`, checks: [testCommand] });
    tab.socket.close();

    const printNewLink = async (): Promise<string> => {
      const earlier = command.events.map(({ url }) => url);
      command.write('\n');
      const { url } = await command.waitForEvent((event) => !earlier.includes(event.url));
      console.log(`\n  ${url}\n`);
      return url;
    };
    console.log(
      'Open the room in your browser and answer its approvals. The script knows only this task, and expects\n' +
        'you to allow each step. The link works once; Enter prints a new one, and Ctrl+C ends the demo.',
    );
    const url = await printNewLink();
    if (!words.includes('--no-browser')) doorway.showInBrowser(url);
    keyboard.on('line', () => void printNewLink());
    const { code, stderr } = await command.finished;
    process.stderr.write(stderr);
    return code === 0;
  } finally {
    keyboard.close();
    doorway.close();
  }
}
