/** `npm run demo`: the real tools and the real server fix a scratch project, with a scripted model behind them. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createBand } from './band.ts';
import { files, projectTestPasses, scriptTheFix, task } from './fix-the-test.ts';

const band = await createBand({ files });
const verdict = () => (projectTestPasses(band) ? 'passes' : 'fails');
try {
  console.log(
    'The model in this demo is scripted: it needs no account, and the cost shown is made up.\n' +
      'Claude Code, Codex, the Band server, git and the test runs are real.\n\n' +
      `The scratch project's test ${verdict()}. Approvals are answered for you.\n\n` +
      `$ band run "${task}" --approve all\n`,
  );
  scriptTheFix(band.model);
  // Ctrl+C reaches the command too; the sandbox is cleared away once that has stopped.
  process.on('SIGINT', () => undefined);
  const command = spawn(
    process.execPath,
    [join(band.packageRoot, 'dist', 'band.js'), 'run', task, '--approve', 'all'],
    {
      cwd: band.project.path,
      env: { ...band.environment, TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR },
      stdio: ['ignore', 'inherit', 'inherit'],
    },
  );
  const [exitCode] = await once(command, 'exit');
  console.log(
    `\n$ git diff\n${band.project.git('diff')}\n\nThe test now ${verdict()}. The scratch project is deleted.`,
  );
  process.exitCode = exitCode === 0 && projectTestPasses(band) ? 0 : 1;
} finally {
  await band.dispose();
}
