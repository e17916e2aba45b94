/** The SDK as another package uses it. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  findPackageRoot,
  openProject,
  ServerFault,
  defineRequest,
  stopServer,
} from '../../client/sdk/index.ts';
import type { Band } from '../rig/band.ts';
import { hold, holdMidStream, runCommand, say } from '../rig/model/steps.ts';
import { architect, ARCHITECT, ENGINEER, heardBy, useTeams } from '../rig/team.ts';
import { sessionProcesses } from '../rig/tool-processes.ts';

const run = promisify(execFile);
const checkout = findPackageRoot();

describe('the SDK', () => {
  const createTeam = useTeams();
  const open = ({ project, environment, packageRoot }: Band, trusted = true) =>
    openProject({ folder: project.path, trusted, environment, packageRoot });

  /** A package with Band installed in it, and the first example of the SDK's page. */
  function installExample(band: Band) {
    const folder = join(band.root, 'consumer');
    fs.mkdirSync(join(folder, 'node_modules'), { recursive: true });
    for (const path of ['dist/sdk.js', 'dist/types'])
      fs.cpSync(join(checkout, path), join(band.packageRoot, path), { recursive: true });
    fs.symlinkSync(band.packageRoot, join(folder, 'node_modules', 'band-team'));
    fs.symlinkSync(join(checkout, 'node_modules', '@types'), join(folder, 'node_modules', '@types'));
    const [, example] = /```js\n(.*?)```/s.exec(fs.readFileSync(join(checkout, 'docs', 'sdk.md'), 'utf8'))!;
    fs.writeFileSync(join(folder, 'example.mjs'), example!);
    return { folder, example: example! };
  }

  it('runs its documented example, on a Squad that lives in the project', async () => {
    const team = '## Members\n| Name | Role |\n|---|---|\n| Engineer | Backend Dev |\n';
    const manifest = JSON.stringify({ scripts: { test: 'echo tested > tested.txt' } });
    const band = await createTeam([], { files: { '.squad/team.md': team, 'package.json': manifest } });
    band.model.script(ENGINEER, [runCommand('touch other.txt'), runCommand('npm test'), say('It passes.')]);
    const script = join(installExample(band).folder, 'example.mjs');
    const { stdout } = await run(process.execPath, [script], {
      cwd: band.project.path,
      env: band.environment,
    });

    const task =
      'Fix this function, and run the tests.\n\n`sum.js:1`\n```\nconst sum = (a, b) => a - b;\n```';
    assert.deepEqual(
      heardBy(band.model.requests[0]!).map((text) => text.trim()),
      [task],
    );
    assert.equal(
      stdout.replace(/\n+Engineer:/, '\nEngineer:'),
      `Team: Engineer (squad)\nuser: ${task}\nEngineer: It passes.\nOutcome: finished\n`,
    );
    assert.deepEqual(
      ['tested.txt', 'other.txt'].map((file) => band.project.exists(file)),
      [true, false],
    );
    assert.deepEqual(sessionProcesses(band), []);
  });

  it('has types that pass the example, and catch a mistake in it', async () => {
    const { folder, example } = installExample(await createTeam([]));
    fs.writeFileSync(join(folder, 'good.mts'), example);
    fs.writeFileSync(join(folder, 'wrong.mts'), example.replace('update.from.name', 'update.from.nickname'));
    const compiler = join(checkout, 'node_modules', 'typescript', 'bin', 'tsc');
    const options = '--noEmit --strict --module nodenext --types node'.split(' ');
    const { stdout } = await run(process.execPath, [compiler, ...options, 'good.mts', 'wrong.mts'], {
      cwd: folder,
    }).catch((failure) => failure);
    assert.match(stdout, /^wrong\.mts\S+ error TS2339: Property 'nickname' does not exist[^\n]*\n$/);
  });

  it('streams text as it is written, goes on in a room, and ends a task that is stopped', async () => {
    const band = await createTeam([architect]);
    const [slow, never] = [holdMidStream(say('First half, later half.')), hold(say('Never said.'))];
    band.model.script(ARCHITECT, [slow, never]);
    const project = await open(band);
    const task = await project.startTask('Go.');
    const seen: string[] = [];
    for await (const update of task) {
      if (update.type === 'message' || (update.type === 'typing' && seen.length === 1))
        seen.push(`${update.type} ${update.text.trim()}`);
      if (update.type === 'typing') slow.release();
    }
    assert.deepEqual(seen, ['message Go.', 'typing First half,', 'message First half, later half.']);

    const next = await project.startTask('More.', { roomId: task.roomId });
    await never.reached;
    await next.stop();
    assert.deepEqual([next.roomId, (await next.outcome).status], [task.roomId, 'stopped']);
    await project.close();
    await project.close();
  });

  it('throws typed errors', async () => {
    const band = await createTeam([architect]);
    const untrusted = await open(band, false);
    await assert.rejects(untrusted.startTask('Go.'), { name: 'Refusal', reason: 'untrusted-folder' });
    const unknown = defineRequest('no/suchRequest', stopServer.params, stopServer.result);
    await assert.rejects(untrusted.client.request(unknown, {}), ServerFault);
    await untrusted.close();

    const never = hold(say('Never said.'));
    band.model.script(ARCHITECT, [never]);
    const project = await open(band);
    await assert.rejects(project.startTask('@Nobody go.'), { name: 'Refusal', reason: 'unknown-name' });
    const task = await project.startTask('Go.');
    await never.reached;
    await band.killServer();
    const readAll = async () => {
      for await (const update of task) assert.equal(update.type, 'message');
    };
    await assert.rejects(readAll(), { name: 'ConnectionError', problem: 'lost' });
    await project.close();
    // The next server ends the tool that this one left.
    await band.connect();
  });
});
