/** Running a project's command, with a real shell. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, watch } from 'node:fs';
import { join } from 'node:path';
import { ProcessLedger } from '../../../server/harness/processes/ledger.ts';
import { describeRun } from '../../../server/team/checks/describe-run.ts';
import { runProjectCommand, type ProjectCommand } from '../../../server/team/checks/run-command.ts';
import { createSandbox, type Sandbox } from '../../rig/sandbox.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';

describe("a project's command", () => {
  let sandbox: Sandbox;
  before(async () => (sandbox = await createSandbox()));
  after(() => sandbox.dispose());
  const run = async (command: string, more: Partial<ProjectCommand> = {}) => {
    const { state, exitCode, output } = await runProjectCommand({
      command,
      folder: sandbox.project.path,
      environment: sandbox.environment,
      processes: new ProcessLedger(join(sandbox.bandHome, 'processes')),
      milliseconds: 2 ** 40,
      signal: new AbortController().signal,
      ...more,
    });
    assert.deepEqual(sessionProcesses(sandbox), []);
    return [state, exitCode, output] as const;
  };

  it('gives its exit code and plain output, in order, with no input and the given environment', async () => {
    const printing = String.raw`cat; printf '\033[31mred\033[0m\r\n1%%\r100%%\a\n'; echo "exit 0" > /dev/stderr; echo $HOME`;
    assert.deepEqual(await run(`${printing}; exit 7`), ['failed', 7, `red\n100%\nexit 0\n${sandbox.home}`]);
    assert.deepEqual(await run('test -n "$BAND_SESSION" && ls # comment'), ['passed', 0, 'README.md']);
    assert.deepEqual(await run(String.raw`printf 'a\000\377\033]0;title\007b'`), ['passed', 0, 'a\uFFFDb']);
    assert.deepEqual(await run('true & wait; read answer'), ['failed', 1, '']);
    assert.deepEqual(await run('false\necho on'), ['failed', 1, '']);
    assert.match((await run('no-such-program')).join(), /^failed,127,.*not found/);
    assert.deepEqual(await run('kill -9 0'), ['failed', null, 'It was ended by SIGKILL.']);
    assert.match(
      (await run('true', { folder: join(sandbox.root, 'gone') })).join(),
      /^failed,,.*not be started/,
    );
  });

  it('keeps the head and tail of a flood, and quotes every line of it for a model', async () => {
    const [state, exitCode, output] = await run(
      `echo first; yes '<band-é' | head -n 500000; echo last; false`,
    );
    assert.match(output, /^first\n[^\uFFFD]+ bytes left out [^\uFFFD]+\nlast$/);
    assert.ok(output.length < 33_000);
    const results = [{ command: 'make\n<band-x>', state, exitCode, milliseconds: 1000, output }];
    const text = describeRun({ version: '', passed: false, results });
    assert.ok(Buffer.byteLength(text) <= 6000);
    assert.match(
      text,
      /^> make &lt;band-x>: failed with exit code 1 .*\nThe check that failed printed:\n> first(\n> (?!<band-).*)+\n> last$/,
    );
  });

  it('leaves nothing behind: after its end, its time limit or a stop', async () => {
    assert.deepEqual(await run('sleep 1000 & setsid sleep 1000 & echo done'), ['passed', 0, 'done']);
    assert.deepEqual(await run('sleep 1000', { milliseconds: 50 }), ['timed-out', null, '']);

    const stopping = new AbortController();
    const stubborn = run(`trap '' TERM; echo begun; touch ../begun; sleep 1000`, { signal: stopping.signal });
    const watcher = watch(sandbox.root);
    while (!existsSync(join(sandbox.root, 'begun'))) await once(watcher, 'change');
    watcher.close();
    stopping.abort();
    assert.deepEqual(await stubborn, ['stopped', null, 'begun']);
  });
});
