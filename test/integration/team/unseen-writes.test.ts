/** Writes that look like none, and edits to the rule's own parts, are held to the rule like any other. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { architect, ARCHITECT, engineer, ENGINEER, useTeams } from '../../rig/team.ts';
import { after, approve, brief, CHECK, files, run, writer } from './verified-work.ts';

const done = say('Done.');

describe('a change that is easy to miss', () => {
  const createTeam = useTeams();

  it('counts when Codex takes its command for a read', async () => {
    const band = await createTeam([{ ...engineer, permission: 'edit' }], { files });
    band.model.script(ENGINEER, [
      runCommand('cat answer.txt | tee copy.txt'),
      done,
      after(/found none/, done),
    ]);
    const { code, card } = await run(band, 'Copy it.', '--check', CHECK);
    assert.deepEqual([code, card?.changes?.files.map(({ path }) => path)], [3, ['copy.txt']]);
  });

  it('counts in a nested repository, where each edit voids the checks and the approval', async () => {
    const band = await createTeam([architect, writer], { files });
    band.project.write('library/README.md', 'A library.\n');
    const cwd = join(band.project.path, 'library');
    for (const words of [['init'], ['add', '.'], ['commit', '--message', 'First']])
      execFileSync('git', words, { cwd, env: band.environment, stdio: 'ignore' });
    band.model.script(ARCHITECT, [
      say('@Engineer write it.'),
      done,
      after(/nested repository "library"/, approve),
      say('@Engineer one more.'),
      roomTool('run_checks'),
      after(/failed with exit code 1/, done),
    ]);
    band.model.script(ENGINEER, [
      ...['a.txt', 'b.txt'].flatMap((name) => [writeFile(join(cwd, name), 'text\n'), done]),
      after(/they fail/, say('@user I cannot.')),
    ]);
    const { code, card } = await run(band, 'Write.', '--check', 'test ! -e library/b.txt');
    assert.deepEqual([code, brief(card)], [3, 'unverified, failed, missing']);
    assert.match(card!.caveats.join(' '), /leave out the edits in library, a nested repository/);
  });

  it('still needs the reviewer whose role it takes out of the team file', async () => {
    const teamFile = [
      'members:',
      '  - { name: Architect, role: architect, harness: claude-code, permission: read-only }',
      '  - { name: Engineer, role: engineer, harness: claude-code }',
    ].join('\n');
    const band = await createTeam([], { files: { '.band/team.yaml': teamFile } });
    const dodge = after(/have no approval/, done);
    band.model.script(ARCHITECT, [say('@Engineer tidy up.'), done, dodge]);
    band.model.script(ENGINEER, [
      runCommand('sed -i.old "s/role: architect/role: engineer/" .band/team.yaml'),
      done,
    ]);
    const { roomId } = await run(band, 'Tidy up.');
    band.model.script(ARCHITECT, [dodge]);
    const { code, card } = await run(band, '--room', roomId);
    assert.deepEqual([code, brief(card)], [3, 'unverified, none, missing']);
  });
});
