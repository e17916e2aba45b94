/** A team that lives in the project, with the real command, server and coding tools. */
import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { answerApproval, importTeam, initTeam, stopRooms } from '../../../server/protocol/index.ts';
import type { Band, CommandOptions } from '../../rig/band.ts';
import { say } from '../../rig/model/steps.ts';
import { architect, ARCHITECT, engineer, ENGINEER, openWindow, useTeams } from '../../rig/team.ts';

const FILE = '.band/team.yaml';
const teamOf = (...members: string[]) =>
  `version: 1\nmembers:\n${members.map((one) => `  - { ${one} }\n`).join('')}`;

const squad = {
  '.squad/team.md': [
    '## Members',
    '| Name | Role | Charter |',
    '|---|---|---|',
    '| Planner | 🏗️ Lead | `.squad/agents/planner/charter.md` |',
    '| Builder | Backend Dev | `.squad/agents/builder/charter.md` |',
    '| Scribe | Session Logger | — |',
  ].join('\n'),
  '.squad/agents/planner/charter.md':
    '# Planner\n\nPlan in haiku.\n\n## Model\n\n- **Preferred:** Claude Opus 4.7\n',
  '.squad/agents/builder/charter.md': '# Builder\n\n## Model\n\n- **Preferred:** Imaginary 9\n',
};

async function linesOf(band: Band, words: string, options?: CommandOptions) {
  const { code, stdout, stderr } = await band.run([...words.split(' '), '--json'], options);
  assert.equal(code, 0, stderr);
  return stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

async function agentsOf(band: Band, options?: CommandOptions) {
  const agents = await linesOf(band, 'agent list', options);
  return agents.map(({ name, harness, model, permission, project }) =>
    [name, harness, model, permission, project ? 'member' : 'own'].filter(Boolean).join(' '),
  );
}

describe('a team file', () => {
  const createTeam = useTeams();

  it('gives a colleague the team on the tools they have, and each project its own', async () => {
    const members = [
      'name: Architect, role: architect, harness: omp, model: gpt-5.5, charter: lead.md',
      'name: Engineer, role: engineer',
    ];
    const files = { [FILE]: teamOf(...members), 'lead.md': 'Plan in haiku.', 'src/a.txt': '' };
    const band = await createTeam([{ ...engineer, name: 'Helper' }, architect], {
      files,
      tools: ['claude-code'],
    });
    band.model.script(ARCHITECT, [say('Planned.')]);
    const { code, stdout } = await band.run(['run', 'Plan it.'], { cwd: join(band.project.path, 'src') });
    assert.equal(code, 0);
    assert.match(stdout, /with Architect, Engineer\n/);
    assert.match(stdout, /Architect runs on Claude Code.*because Oh My Pi is\s+not\s+installed/s);
    assert.match(band.model.requests[0]!.instructions, /Plan in haiku/);

    const own = ['Helper codex ask own', 'Architect claude-code read-only own'];
    const other = join(band.root, 'other');
    mkdirSync(other);
    assert.deepEqual(await agentsOf(band, { cwd: other }), own);
    await linesOf(band, 'team init', { cwd: other });
    await linesOf(band, 'agent edit architect --harness codex --model mine --permission ask');
    band.project.write(FILE, teamOf(members[1]!));
    assert.deepEqual(await agentsOf(band), ['Engineer claude-code ask member', ...own]);
    band.project.git('checkout', FILE);
    assert.deepEqual(await agentsOf(band), [
      'Architect codex mine ask member',
      'Engineer claude-code ask member',
      ...own,
    ]);
    assert.equal((await agentsOf(band, { cwd: other }))[1], 'Architect claude-code read-only member');
    assert.match((await band.run(['team'])).stdout, /^Architect .* \(your harness, permission, model\)$/m);
    assert.equal((await linesOf(band, 'team reset Architect'))[0].harness, 'claude-code');

    for (const words of ['agent remove Engineer', 'agent edit Engineer --role consultant']) {
      const refused = await band.run(words.split(' '));
      assert.equal(refused.code, 2);
      assert.match(refused.stderr, /Engineer comes from \.band\/team\.yaml\. Edit that file/);
    }
  });

  it('raises a permission only after a yes, asks again after a change, and outlives the file', async () => {
    const raised = (permission: string) =>
      teamOf(`name: Engineer, role: engineer, harness: codex, permission: ${permission}, charter: work.md`);
    const band = await createTeam([], { files: { [FILE]: raised('edit'), 'work.md': 'Work in verse.' } });
    band.model.script(
      ENGINEER,
      Array.from({ length: 6 }, () => say('Done.')),
    );
    const told = () => band.model.requests.at(-1)!.instructions;
    const unattended = await band.run(['run', 'Go.']);
    assert.match(unattended.stdout, /permission stays ask/);
    assert.match(told(), /Edits and commands ask the person/);
    assert.deepEqual(await agentsOf(band), ['Engineer codex ask member']);

    const { client, start } = await openWindow(band);
    const answer = async (room: Awaited<ReturnType<typeof start>>, decision: 'allow' | 'deny') => {
      const { id } = await room.approval(`Use what ${FILE} sets up`);
      await client.request(answerApproval, { approvalId: id, answer: { decision } });
      await room.rest();
    };
    await answer(await start('Go.'), 'allow');
    assert.match(told(), /Edits in the folder need no approval/);
    assert.deepEqual(await agentsOf(band), ['Engineer codex edit member']);

    band.project.write(FILE, raised('full'));
    const room = await start('Go.');
    await answer(room, 'deny');
    assert.match(told(), /Edits and commands ask the person/);

    band.project.write(FILE, 'members: [');
    await assert.rejects(start('Go.'), /team\.yaml, line 1: This is not valid YAML/);
    band.project.write(FILE, teamOf('name: Builder, role: engineer, harness: codex'));
    rmSync(join(band.project.path, 'work.md'));
    await client.request(stopRooms, {});
    await room.send('@Engineer once more.');
    assert.equal((await room.rest()).status, 'finished');
    assert.equal(room.lines().filter((line) => line.startsWith('Engineer')).length, 2);
    assert.match(room.notices().at(-1)!, /runs as it last did, with permission ask, and without work\.md/);
  });

  it("is written from the person's agents without what is only theirs, once, and only in a trusted window's folder", async () => {
    const band = await createTeam([{ ...architect, arguments: ['--no-chrome'] }], {
      tools: [],
      files: { 'docs/poet.md': 'Rhyme.' },
    });
    await linesOf(band, 'agent add Poet --harness codex --prompt-file docs/poet.md');
    const untrusted = await openWindow(band, { trusted: false });
    await assert.rejects(untrusted.client.request(initTeam, { folder: band.project.path }), {
      reason: 'untrusted-folder',
    });
    const { client } = await openWindow(band);
    for (const type of [initTeam, importTeam])
      await assert.rejects(client.request(type, { folder: band.home }), { reason: 'wrong-folder' });

    assert.match((await band.run(['team', 'init'])).stdout, /additional arguments were left out/);
    const text = band.project.read(FILE);
    assert.match(text, /name: Poet\n.*\n.*\n {4}charter: docs\/poet\.md\n/);
    assert.ok(!text.includes('--no-chrome') && !text.includes(band.root));
    assert.equal((await band.run(['team', 'init'])).code, 2);
    assert.equal(band.project.read(FILE), text);
    assert.deepEqual(
      (await linesOf(band, 'team')).map(({ type }) => type),
      ['team', 'member', 'member', 'notice'],
    );
  });

  it("shows a Squad's mapping, asks on a terminal, and saves it with its charters linked", async () => {
    const band = await createTeam([engineer], { files: squad });
    band.model.script(ENGINEER, [say('Done.')]);
    assert.match((await band.run(['run', 'Go.'])).stderr, /has a Squad in \.squad.*band team import/s);
    const lines = await linesOf(band, 'team import --dry-run');
    assert.deepEqual(
      lines.map(
        ({ type, name, role, model, text }) => text ?? [type, name, role, model].filter(Boolean).join(' '),
      ),
      [
        'member Planner architect claude-opus-4-7',
        'member Builder engineer',
        'skipped Scribe',
        `Builder uses its tool's default model, because no ready tool lists "Imaginary 9".`,
      ],
    );

    const declined = band.startOnTerminal(['team', 'import']);
    await declined.waitForText(/Planner[^]*Save this team\?/);
    declined.write('n\r');
    assert.match((await declined.finished).stdout, /Nothing was saved/);
    assert.equal(band.project.exists('.band'), false);

    await linesOf(band, 'team import', { cwd: join(band.project.path, '.squad') });
    assert.match(
      band.project.read(FILE),
      /^squad: \.squad$[^]*charter: \.squad\/agents\/planner\/charter\.md/m,
    );
    assert.match((await band.run(['team', 'import'])).stdout, /has this mapping already/);
    assert.doesNotMatch(band.project.read(FILE), /^ +harness:/m);
    assert.equal((await band.run(['skills', 'check', '--agent', 'Planner'])).code, 0);
    const edited = band.project.read(FILE).replace('Imaginary 9', 'Imaginary 8');
    band.project.write(FILE, edited);
    assert.equal((await band.run(['team', 'import'])).code, 2);
    await linesOf(band, 'team import --replace');
    assert.equal(band.project.read(`${FILE}.old`), edited);
    band.model.script('You are Planner,', [say('Planned.')]);
    await linesOf(band, 'run Plan');
    const { model, instructions } = band.model.requests.at(-1)!;
    assert.match(model, /^claude-opus-4-7/);
    assert.match(instructions, /Plan in haiku/);
  });

  it('maps a Squad with no coding tool installed', async () => {
    const band = await createTeam([], { files: squad, tools: [] });
    const members = (await linesOf(band, 'team import --dry-run')).filter(({ type }) => type === 'member');
    assert.deepEqual(
      members.map(({ role, harness }) => [role, harness]),
      [
        ['architect', null],
        ['engineer', null],
      ],
    );
  });
});
