/** `band agent options`, and the requests behind it. */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listSkills } from '../../../server/protocol/index.ts';
import { openWindow, useTeams } from '../../rig/team.ts';

describe('what a tool offers', () => {
  const createTeam = useTeams();
  function addSkill(root: string, name: string) {
    const folder = join(root, '.claude', 'skills', name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'SKILL.md'), `---\nname: ${name}\ndescription: About ${name}.\n---\nDo it.\n`);
  }

  it("is listed with no model request, and with a folder's skills only where it is trusted", async () => {
    const band = await createTeam([]);
    addSkill(band.home, 'mine');
    addSkill(band.project.path, 'ours');
    const { stdout } = await band.run(['agent', 'options', 'Claude-Code', '--json']);
    const lines = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const all = (type: string, field: string) =>
      lines.filter((line) => line.type === type).map((line) => line[field]);
    assert.ok(all('model', 'id').includes('default'));
    assert.deepEqual(all('mode', 'permission'), ['read-only', 'ask', 'edit', 'full']);
    assert.deepEqual(all('skill', 'name'), ['mine']);
    assert.ok(all('argument', 'flag').includes('--fallback-model'));

    for (const [trusted, expected] of [
      [false, ['mine']],
      [true, ['mine', 'ours']],
    ] as const) {
      const { client } = await openWindow(band, { trusted });
      const { skills } = await client.request(listSkills, { harness: 'claude-code' });
      assert.deepEqual(
        skills.map(({ name }) => name),
        expected,
      );
    }
    assert.deepEqual(band.model.requests, []);
  });

  it('is the modes alone for a tool that is missing, with the way to install it', async () => {
    const band = await createTeam([]);
    const { code, stdout, stderr } = await band.run(['agent', 'options', 'opencode']);
    assert.equal(code, 1);
    assert.match(stdout, /could not be asked.*read-only/s);
    assert.match(stderr, /OpenCode is not installed.*npm install -g opencode-ai/s);
  });
});
