/** The scripts behind `npm start` and `npm run build`, in a checkout of their own. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { findPackageRoot } from '../../../client/sdk/index.ts';
import { RunningCommand } from '../../rig/running-command.ts';
import { createSandbox, type Sandbox } from '../../rig/sandbox.ts';

const original = findPackageRoot();

describe('a checkout', () => {
  let sandbox: Sandbox;
  let checkout: string;
  before(async function () {
    // There npm is a batch file, which needs a shell.
    if (process.platform === 'win32') this.skip();
    sandbox = await createSandbox({ tools: [] });
    checkout = join(sandbox.root, 'a checkout');
    const folders = ['.scripts', 'client', 'native', 'server', 'skills'];
    for (const path of [...folders, 'binding.gyp', 'package.json', 'tsconfig.base.json']) {
      fs.cpSync(join(original, path), join(checkout, path), { recursive: true });
    }
    fs.symlinkSync(join(original, 'node_modules'), join(checkout, 'node_modules'));
    // A reinstall would empty the real checkout's packages through the link.
    fs.writeFileSync(join(checkout, 'package-lock.json'), '{"packages":{}}');
  });
  after(() => sandbox?.dispose());

  const run = (words: string[], env = sandbox.environment) =>
    new RunningCommand(words, { cwd: sandbox.project.path, env }).finished;
  const npmStart = (...words: string[]) =>
    run(['npm', '--prefix', checkout, 'start', '--silent', '--', ...words]);

  it('builds for npm start when a source has changed, and only then', async () => {
    const first = await npmStart('--help');
    assert.equal(first.code, 0);
    assert.match(first.stderr, /^Building Band…\n(.* native addons.*\n)*$/);
    assert.match(first.stdout, /^Usage: band/);
    fs.accessSync(join(checkout, 'dist', 'band.cjs'), fs.constants.X_OK);

    const second = await npmStart('nonsense');
    assert.equal(second.code, 2);
    assert.doesNotMatch(second.stderr, /Building/);

    fs.appendFileSync(join(checkout, 'skills', 'band-room', 'SKILL.md'), '\n');
    assert.match((await npmStart('--version')).stderr, /Building/);
  });

  it('keeps the last build when a source is broken', async () => {
    await npmStart('--version');
    const [source, build] = [join(checkout, 'server', 'main.ts'), join(checkout, 'dist', 'build.json')];
    const [sound, built] = [fs.readFileSync(source), fs.readFileSync(build, 'utf8')];
    fs.appendFileSync(source, 'const = ;');
    const { code, stderr } = await npmStart('--version');
    fs.writeFileSync(source, sound);
    assert.deepEqual([code, fs.readFileSync(build, 'utf8')], [1, built]);
    assert.match(stderr, /server\/main\.ts/);
  });

  it('runs the command where npm was called, with nothing of npm in its environment', async () => {
    const source = join(checkout, 'client', 'terminal', 'main.ts');
    const sound = fs.readFileSync(source);
    fs.writeFileSync(
      source,
      'console.log(JSON.stringify({ folder: process.cwd(), variables: process.env }));',
    );
    const [seen] = (await npmStart('run')).events;
    fs.writeFileSync(source, sound);

    assert.deepEqual([seen?.folder, seen?.variables.PATH], [sandbox.project.path, sandbox.environment.PATH]);
    const setByShells = ['PWD', 'OLDPWD', 'SHLVL', '_', '__CF_USER_TEXT_ENCODING'];
    assert.deepEqual(
      Object.keys(seen?.variables).filter(
        (name) => !(name in sandbox.environment) && !setByShells.includes(name),
      ),
      [],
    );
  });

  it('runs "band open" when npm start is given no words', async () => {
    const source = join(checkout, 'client', 'terminal', 'main.ts');
    const sound = fs.readFileSync(source);
    fs.writeFileSync(source, 'console.log(JSON.stringify({ words: process.argv.slice(2) }));');
    const [seen] = (await npmStart()).events;
    fs.writeFileSync(source, sound);
    assert.deepEqual(seen?.words, ['open']);
  });

  it('has third-party notices that match its bundles', async () => {
    const { code, stderr } = await run([
      process.execPath,
      join(original, '.scripts', 'notices.js'),
      '--check',
    ]);
    assert.equal(code, 0, stderr);
  });
});
