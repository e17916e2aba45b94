/** An agent's additional command-line arguments, from the terminal to its tool. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { say } from '../../rig/model/steps.ts';
import { ENGINEER, useTeams } from '../../rig/team.ts';

describe('additional CLI arguments', () => {
  const createTeam = useTeams();
  const asOptions = (words: string[]) => words.flatMap((word) => ['--arg', word]);
  const add = ['agent', 'add', 'Engineer', '--harness', 'claude-code', '--json'];

  it('reach the tool, and neither the hub, the room nor a log', async () => {
    const band = await createTeam([]);
    const words = ['--disallowed-tools', 'Glob', '--fallback-model', 'private-model-name'];
    const added = await band.run([...add, ...asOptions([...words, ' '])]);
    assert.deepEqual(JSON.parse(added.stdout).arguments, words);
    await band.run(['server', 'stop']);

    band.model.script(ENGINEER, [say('Done.')]);
    const run = await band.run(['run', 'Go.', '--json']);
    assert.equal(run.code, 0, run.stderr);
    const { tools } = band.model.requests[0]!;
    assert.deepEqual([tools.includes('Grep'), tools.includes('Glob')], [true, false]);

    await band.run(['server', 'stop']);
    const holders = readdirSync(band.bandHome, { recursive: true, withFileTypes: true })
      .filter((one) => one.isFile() && readFileSync(join(one.parentPath, one.name)).includes(words[3]!))
      .map(({ name }) => name);
    assert.deepEqual(holders, ['team.db']);
    assert.doesNotMatch(run.stdout, /private-model-name/);
  });

  it('are refused without an echo, kept by other edits, and cleared by a change of harness', async () => {
    const band = await createTeam([]);
    const refused = await band.run([...add, '--arg', '--api-key=private-key']);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /Line 1 .* does not allow/s);
    assert.doesNotMatch(refused.stderr, /api-key|private-key/);

    await band.run([...add, '--arg=--no-chrome']);
    const afterEdit = async (...options: string[]) =>
      JSON.parse((await band.run(['agent', 'edit', 'Engineer', '--json', ...options])).stdout).arguments;
    assert.deepEqual(await afterEdit('--harness', 'claude-code', '--effort', 'low'), ['--no-chrome']);
    assert.deepEqual(await afterEdit('--harness', 'codex'), []);
    assert.deepEqual(await afterEdit('--harness', 'omp', '--arg', '--no-lsp'), ['--no-lsp']);
    assert.deepEqual(await afterEdit('--arg='), []);
  });
});
