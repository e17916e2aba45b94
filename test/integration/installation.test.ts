/** Band as npm installs it: outside the checkout, with no compiler and no network. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findPackageRoot, readBuild } from '../../client/sdk/index.ts';
import { type Band, createBand } from '../rig/band.ts';
import { assertHoldsOnly, filesIn, smallTask, stripPath } from '../rig/installation.ts';
import { hold, roomTool, runCommand, say } from '../rig/model/steps.ts';
import { offlineNpm } from '../rig/npm-cache.ts';
import { type CommandResult, RunningCommand } from '../rig/running-command.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { ARCHITECT, ENGINEER } from '../rig/team.ts';

const checkout = findPackageRoot();

/** No addon is among them, which shows that no compiler was found. */
const IN_NPM_PACKAGE = [
  /^dist\/sdk\.js$/,
  /^dist\/types\/(client\/sdk|server\/protocol)\/[\w/-]+\.d\.ts$/,
  /^client\/nvim\/(lua|plugin)\/[\w/-]+\.lua$/,
  /^client\/nvim\/doc\/(band\.txt|tags)$/,
  /^docs\//,
];

async function succeed(words: string[], cwd: string, env: Record<string, string>): Promise<CommandResult> {
  const command = new RunningCommand(words, { cwd, env });
  command.end();
  const result = await command.finished;
  assert.equal(result.code, 0, `${words.join(' ')}\n${result.stdout}\n${result.stderr}`);
  return result;
}

describe('Band, installed by npm', () => {
  let maker: Sandbox;
  let npmSettings: Record<string, string>;
  let repository: string;
  let clone: string;
  let tarball: string;
  let band: Band;

  before(async function () {
    // There npm is a batch file, which needs a shell.
    if (process.platform === 'win32') this.skip();
    maker = await createSandbox({ tools: [] });
    stripPath(maker);
    npmSettings = offlineNpm(join(maker.root, 'npm-cache'));
    // From the files as they are now, committed or not.
    repository = join(maker.root, 'band.git');
    maker.project.git('init', '--bare', repository);
    const git = (...words: string[]) =>
      maker.project.git('-C', checkout, `--git-dir=${repository}`, '--work-tree=.', ...words);
    git('add', '--all');
    git('commit', '--message', 'Add Band');
    // Not in the checkout, because packing builds `dist` anew.
    clone = join(maker.root, 'clone');
    maker.project.git('clone', repository, clone);
    fs.symlinkSync(join(checkout, 'node_modules'), join(clone, 'node_modules'));
    tarball = await pack();
  });
  after(() => maker?.dispose());

  beforeEach(async () => {
    band = await createBand();
    // The rig's own copy, which nothing here may fall back on.
    fs.rmSync(band.packageRoot, { recursive: true });
    stripPath(band);
  });
  afterEach(() => band?.dispose());

  async function pack(...flags: string[]): Promise<string> {
    const { stdout } = await succeed(['npm', 'pack', ...flags], clone, {
      ...maker.environment,
      ...npmSettings,
    });
    return join(clone, stdout.trim().split('\n').at(-1)!);
  }

  /** The same build under a higher number, which saves the seconds of another. */
  function packUpdate(version: string): Promise<string> {
    for (const path of [join(clone, 'package.json'), join(clone, 'dist', 'build.json')])
      fs.writeFileSync(path, JSON.stringify({ ...JSON.parse(fs.readFileSync(path, 'utf8')), version }));
    return pack('--ignore-scripts');
  }

  const inProject = (...words: string[]) => succeed(words, band.project.path, band.environment);

  async function install(source: string, way: 'as a dependency' | 'globally') {
    const prefix = join(band.root, 'a prefix');
    fs.mkdirSync(prefix, { recursive: true });
    const npm = (...words: string[]) =>
      succeed(['npm', 'install', ...words, source], prefix, { ...band.environment, ...npmSettings });
    if (way === 'globally') {
      await npm('--global', '--prefix', prefix);
      return {
        prefix,
        command: join(prefix, 'bin/band'),
        folder: join(prefix, 'lib/node_modules/band-team'),
      };
    }
    fs.writeFileSync(join(prefix, 'package.json'), '{}');
    await npm();
    const modules = join(prefix, 'node_modules');
    return { prefix, command: join(modules, '.bin/band'), folder: join(modules, 'band-team') };
  }

  for (const source of ['a packed file', 'a git URL'] as const) {
    for (const way of ['as a dependency', 'globally'] as const) {
      it(`holds only what runs, and runs a task, from ${source} ${way}`, async () => {
        const from = source === 'a git URL' ? `git+${pathToFileURL(repository).href}` : tarball;
        const { prefix, command, folder } = await install(from, way);
        assert.equal(fs.realpathSync(folder), folder);
        const own = filesIn(folder).filter((file) => !file.startsWith('node_modules/'));
        assertHoldsOnly(own, IN_NPM_PACKAGE);
        const packages = filesIn(prefix).flatMap(
          (file) => /.*node_modules\/([^./][^/]*)\//.exec(file)?.[1] ?? [],
        );
        const expected = ['@libsql', '@neon-rs', 'band-team', 'detect-libc', 'libsql', 'zod'];
        assert.deepEqual([...new Set(packages)].sort(), expected);

        smallTask.script(band);
        await inProject(command, ...smallTask.addAgent);
        assert.match((await inProject(command, ...smallTask.run)).stdout, /I made it\./);
        smallTask.assertDone(band);
        const { version, builtAt } = readBuild(folder);
        const libsql = join(band.bandHome, 'runtime', `${version}-${builtAt}`, 'node_modules', 'libsql');
        assert.equal(fs.existsSync(libsql), !isBuiltin('node:sqlite'));
      });
    }
  }

  it('exports an SDK that runs a task, with types that catch a mistake', async () => {
    const { prefix, command } = await install(tarball, 'as a dependency');
    const program = `import { openProject } from 'band-team/sdk';
      const project = await openProject({ folder: process.cwd(), trusted: true, approve: 'all' });
      const task = await project.startTask('Make a file');
      for await (const update of task) if (update.type === 'message') console.log(update.from.name);
      console.log((await task.outcome).status);
      await project.close();`;
    fs.writeFileSync(join(prefix, 'program.mjs'), program);
    smallTask.script(band);
    await inProject(command, ...smallTask.addAgent);
    assert.equal((await inProject('node', join(prefix, 'program.mjs'))).stdout, 'user\nEngineer\nfinished\n');
    smallTask.assertDone(band);

    fs.writeFileSync(join(prefix, 'good.mts'), program);
    fs.writeFileSync(join(prefix, 'wrong.mts'), program.replace('from.name', 'from.nickname'));
    const modules = join(checkout, 'node_modules');
    const options = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node', '--typeRoots'];
    const { stdout } = await new RunningCommand(
      [
        'node',
        join(modules, 'typescript/bin/tsc'),
        ...options,
        join(modules, '@types'),
        'good.mts',
        'wrong.mts',
      ],
      { cwd: prefix, env: band.environment },
    ).finished;
    assert.match(stdout, /^wrong\.mts\S+ error TS2339: Property 'nickname' does not exist[^\n]*\n$/);
  });

  it('goes on with a task, and reports outside runs, while an update deletes and replaces it', async () => {
    const update = await packUpdate('99.0.0');
    const { prefix, command, folder } = await install(tarball, 'globally');
    const cli = (...words: string[]) => inProject(command, ...words);
    const server = async () => (await cli('server', 'status', '--json')).events[0]!;
    const outsideRuns = async () => (await cli('status', '--json')).events[0]!.runs.length;
    await cli('hooks', 'install');
    await cli('agent', 'add', 'Architect', '--harness', 'claude-code', '--role', 'architect');
    await cli('agent', 'add', 'Engineer', '--harness', 'codex', '--role', 'engineer', '--permission', 'full');
    const handOff = hold(say('@Engineer make a file.'));
    const review = hold(roomTool('review', { verdict: 'approve', text: 'It is there.' }));
    band.model.script(ARCHITECT, [handOff, review, say('The file is made.')]);
    band.model.script(ENGINEER, [runCommand('touch made'), say('I made it.')]);
    band.model.respond('Outside', () => say('Done.'));

    const task = band.start(['run', 'Make a file', '--json'], { packageRoot: folder });
    await handOff.reached;
    const { pid } = await server();
    fs.rmSync(prefix, { recursive: true });
    // Codex's adapter and the Engineer's skills are first needed now.
    handOff.release();
    await review.reached;
    await inProject('claude', '--print', '--append-system-prompt', 'Outside', 'Say done');

    await install(update, 'globally');
    assert.match((await cli('rooms')).stderr, /older server/);
    assert.deepEqual([(await server()).pid, await outsideRuns()], [pid, 1]);
    review.release();
    const { code, stderr, events } = await task.finished;
    assert.deepEqual(
      [code, events.at(-1)?.status, band.project.exists('made')],
      [0, 'finished', true],
      stderr,
    );

    await cli('server', 'stop');
    assert.equal((await cli('server', 'start', '--json')).events[0]?.build.version, '99.0.0');
    assert.match((await cli('log', events[0]!.id)).stdout, /The file is made\./);
    await inProject('claude', '--print', '--append-system-prompt', 'Outside', 'Say done');
    assert.equal(await outsideRuns(), 2);
  });
});
