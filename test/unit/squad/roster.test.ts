/** Reading a Squad's team in the forms that its files take. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { AgentName } from '../../../server/protocol/agent.ts';
import { mapRoles } from '../../../server/roles/squad/roles.ts';
import { agentName, readRoster } from '../../../server/roles/squad/roster.ts';
import { readSquad } from '../../../server/roles/squad/squad.ts';
import { roster, savings, useProjects, type Files } from './projects.ts';

const CHARTER = '.squad/agents/anvil/charter.md';
const TEAM = `# Harbour crew

> Ships on Fridays.

## Coordinator

| Name | Role | Notes |
|---|---|---|
| Squad | Coordinator | Routes work |

## Human Members

| Name | Role |
|---|---|
| Owner | Product Owner |

## 👥 **Members**

| Status | **NAME** | Charter | Role |
|:--|--|--|--:|
| ✅ Active | **Compass** | \`.squad/agents/compass/charter.md\` | 🏗️ Lead / Architect |
| active | 🔧 _Anvil_ | [charter](${CHARTER}) | Backend Dev |
| 🧪 Active | Night Owl | — | Code&nbsp;Reviewer |
| 📋 Silent | Scribe | \`.squad/agents/scribe/charter.md\` | Session Logger |
| 🔄 Monitor | Ralph | — | Work Monitor |
| Active | {Name} | \`.squad/agents/{name}/charter.md\` | {Role} |
| Active | Sample | \`.squad/templates/charter.md\` | Dev |
| Active | Relic | \`.squad/agents/_alumni/relic/charter.md\` | Dev |

## Coding Agent

<!-- copilot-auto-assign: false -->

| Name | Role |
|---|---|
| @copilot | Coding Agent |
`;

describe('reading a Squad', () => {
  const createProject = useProjects();
  const read = async (files: Files) => (await readSquad(createProject(files).folder))!;
  const anvil = (charter = '—') => ({ '.squad/team.md': roster(`Anvil | Dev | ${charter} | Active`) });

  for (const [saving, save] of Object.entries(savings)) {
    it(`takes the members alone, from files saved with ${saving}`, async () => {
      const squad = await read({
        '.squad/team.md': save(TEAM),
        '.squad/agents/compass/charter.md': save(
          '# Compass — Lead\n## Model\n- **Preferred:** Claude Opus 4.7\n',
        ),
        [CHARTER]: save('# Anvil\n'),
        '.squad/agents/night-owl/charter.md': save('# Night Owl\n'),
        '.squad/agents/ghost/history.md': 'Not on the roster.',
        '.squad/config.json': save('{\n"version": 1, "agentModelOverrides": {"Night-Owl": "gpt-5"}}\n'),
      });
      assert.deepEqual(squad.members.slice(0, 3), [
        {
          name: 'Compass',
          title: 'Lead / Architect',
          role: 'architect',
          charter: '.squad/agents/compass/charter.md',
          model: 'Claude Opus 4.7',
        },
        { name: 'Anvil', title: 'Backend Dev', role: 'engineer', charter: CHARTER },
        {
          name: 'Night-Owl',
          squadName: 'Night Owl',
          title: 'Code Reviewer',
          role: 'consultant',
          charter: '.squad/agents/night-owl/charter.md',
          model: 'gpt-5',
        },
      ]);
      assert.deepEqual(
        squad.members.slice(3).map(({ name, skipped }) => [name, Boolean(skipped)]),
        [
          ['Scribe', true],
          ['Ralph', true],
        ],
      );
      assert.deepEqual(squad.notices, [
        'Night Owl is called Night-Owl in Band.',
        'Relic is retired, and is left out.',
      ]);
    });
  }

  it('reads any table the same, however it is decorated', async () => {
    const word = fc.stringMatching(/^[A-Z][a-zé]{1,6}x$/);
    const decoration = fc.constantFrom(
      '%',
      '**%**',
      '_%_',
      '`%`',
      '[%](#top)',
      '<b>%</b>',
      '👩🏽‍💻 %',
      '% ⚛️',
      '**🇳🇴 %**',
      ':tada: %',
      '1️⃣ %',
      '%\u200b',
      '~~Old~~ %',
      '% <!-- new -->',
    );
    const cell = fc.record({ word, decoration });
    const dress = (text: string, form: string) => form.replace('%', text);
    const table = fc.record({
      rows: fc.array(fc.record({ name: cell, role: cell, status: cell }), { minLength: 1, maxLength: 5 }),
      columns: fc.shuffledSubarray(['name', 'role', 'status'] as const, { minLength: 3 }),
      headers: decoration,
      upper: fc.boolean(),
      layout: fc.constantFrom(
        ['| ', ' |', ''],
        ['', '', ''],
        ['|', '', '\n'],
        ['| ', ' |', '\n<!-- gap -->'],
      ),
      lineBreak: fc.constantFrom('\n', '\r\n', '\r'),
    });
    await fc.assert(
      fc.asyncProperty(table, async ({ rows, columns, headers, upper, layout, lineBreak }) => {
        const [left, right, gap] = layout;
        const line = (cells: string[]) => `${left}${cells.join(' | ')}${right}`;
        const text = [
          `## ${dress(upper ? 'MEMBERS' : 'Members', headers)}`,
          line(columns.map((column) => dress(upper ? column.toUpperCase() : column, headers))),
          line(columns.map(() => ':-:')),
          ...rows.map((row) => line(columns.map((key) => dress(row[key].word, row[key].decoration))) + gap),
        ].join('\n');
        assert.deepEqual(
          (await readRoster(text.replaceAll('\n', lineBreak)))?.map(({ name, title, status }) => [
            name,
            title,
            status,
          ]),
          rows.map(({ name, role, status }) => [name.word, role.word, status.word]),
        );
      }),
      { seed: 5, numRuns: 150 },
    );
  });

  it('reads a table whose header gained a column', async () => {
    const rows = await readRoster(
      '## Members\n| Name | Status | Role |\n|---|---|\n| Anvil | - | Dev |\n| - | - |',
    );
    assert.deepEqual(
      rows?.map(({ name, title }) => [name, title]),
      [['Anvil', 'Dev']],
    );
  });

  it('makes a name that can be mentioned out of any text', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 90, size: 'max' }), (text) => {
        AgentName.parse(`${agentName(text)}-200`);
        AgentName.parse(agentName(text));
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  it('keeps names apart, and leaves out those who left', async () => {
    const { members } = await read({
      '.squad/team.md': roster(
        'Red Fox | Dev \\| Ops',
        'RED FOX | Dev',
        'red-fox | Dev',
        'User | Dev',
        'snake\\_case | Dev',
        '~~Gone~~ | Dev',
        'Past | Dev | — | 💤 Retired',
        'Cast | Dev',
        '@copilot | Coding Agent',
        'Owner | PM | — | 👤 Human',
      ),
      '.squad/casting/registry.json':
        '{"agents": {"CAST": {"persistent_name": "Cast", "status": "retired"}}}',
    });
    assert.deepEqual(
      members.map(({ name, skipped }) => (skipped ? `(${name})` : name)),
      ['Red-Fox', 'red-fox-2', 'User-2', 'snake_case', '(copilot)', '(Owner)'],
    );
    assert.equal(members[0]!.title, 'Dev | Ops');
  });

  it('maps roles, with one Architect', () => {
    const roles = {
      'Test Lead': 'engineer',
      'Tech Lead': 'architect',
      'Solution Architect': 'consultant',
      'Security Reviewer': 'consultant',
      Researcher: 'consultant',
      'Legal Adviser': 'consultant',
      'Tester / Reviewer': 'engineer',
      'Leaderboard Dev': 'engineer',
      DevRel: 'engineer',
      '': 'engineer',
    };
    assert.deepEqual(mapRoles(Object.keys(roles)), Object.values(roles));
    assert.deepEqual(mapRoles(['Dev', 'Cloud Architect']), ['engineer', 'architect']);
  });

  it('takes a missing role from the charter or the registry, also under an earlier name', async () => {
    const { members } = await read({
      '.squad/team.md': '## Members\n| Name |\n|-|\n| Anvil |\n| Lens |\n| Quill |',
      [CHARTER]: '# Anvil — Dev\n## Identity\n- **Name:** Anvil\n- **Role**: Lead',
      '.squad/agents/loupe/charter.md': '# Lens — 🔍 Reviewer',
      '.squad/casting/registry.json':
        '{"agents": {"lens": {"previous_name": "Loupe"}, "Quill": {"role": "Writer"}}}',
    });
    assert.deepEqual(
      members.map(({ title }) => title),
      ['Lead', 'Reviewer', 'Writer'],
    );
  });

  it('reads the model from the overrides, the charter, then the default', async () => {
    const cases: [string, object, string | undefined][] = [
      ['Preferred: auto', {}, undefined],
      ['- **Preferred:** auto (task-dependent)\n- **Fallback:** gpt-5', {}, undefined],
      ['- **Preferred**: `gpt-5.1-codex` — for code', { defaultModel: 'haiku' }, 'gpt-5.1-codex'],
      ['**Preferred:** GPT-5.6 Sol\n**Rationale:** Quick.', {}, 'GPT-5.6 Sol'],
      ['Preferred: auto', { defaultModel: 'haiku' }, 'haiku'],
      ['Preferred: opus', { agentModelOverrides: { ANVIL: 'sonnet' } }, 'sonnet'],
      ['Preferred: opus', { agentModelOverrides: [], defaultModel: 7 }, 'opus'],
    ];
    for (const [section, config, model] of cases) {
      const charter = `# Anvil\n## Voice\nPreferred: terse\n## Model\n${section}`;
      const { members } = await read({
        ...anvil(),
        [CHARTER]: charter,
        '.squad/config.json': JSON.stringify(config),
      });
      assert.equal(members[0]!.model, model, section);
    }
  });

  it('finds a charter however the cell names it', async () => {
    const file = '.squad/agents/old_anvil 2/Charter.md';
    for (const cell of [
      file,
      `\`${file.replaceAll('/', '\\')}\``,
      `[x](${encodeURI(file)}#top)`,
      '[x](<agents/old_anvil 2/Charter.md>)',
      `\`./${file.toUpperCase()}\``,
    ]) {
      const { members, notices } = await read({ ...anvil(cell), [file]: '# Anvil' });
      assert.deepEqual([members[0]!.charter, notices], [file, []], cell);
    }
  });

  it('follows no charter out of the project, and waits on no pipe', async () => {
    const project = createProject({
      '../secret.md': '## Model\nPreferred: leaked',
      '.git/notes.md': 'x',
      '.env': 'x',
      'huge.md': 'x'.repeat(1_100_000),
    });
    project.link('linked.md', '../secret.md');
    project.link('door', '..');
    project.pipe('pipe.md');
    const cases = {
      '../secret.md': 'lies outside',
      [project.at('../secret.md')]: 'lies outside',
      'C:\\team\\charter.md': 'lies outside',
      'https://example.test/charter.md': 'lies outside',
      '.git/notes.md': 'lies outside',
      'linked.md': 'is behind a link',
      'door/secret.md': 'is behind a link',
      'pipe.md': 'is not an ordinary file',
      '.env': 'is not a Markdown file',
      'huge.md': 'is over the limit',
      'gone.md': 'does not exist',
    };
    for (const [cell, problem] of Object.entries(cases)) {
      project.write('.squad/team.md', roster(`Anvil | Dev | \`${cell}\``));
      const { members, notices } = (await readSquad(project.folder))!;
      assert.deepEqual(members, [{ name: 'Anvil', title: 'Dev', role: 'engineer' }]);
      assert.match(notices[0]!, new RegExp(`for Anvil ${problem}`));
    }
  });

  it('says so when the state is elsewhere or a JSON file is broken, and reads on', async () => {
    const { notices } = await read({
      ...anvil(),
      [CHARTER]: '# Anvil',
      '.squad/config.json': JSON.stringify({ teamRoot: 'C:\\src\\app', stateBackend: 'orphan' }),
      '.squad/casting/registry.json': '['.repeat(100_000),
    });
    assert.match(
      notices.join('\n'),
      /^.*registry.json is not valid JSON.*\n.*teamRoot.*\n.*outside the working tree.*$/,
    );
  });

  it('looks upwards as far as the repository, under either name', async () => {
    const project = createProject({
      '.ai-team/TEAM.md': roster('Anvil | Dev'),
      '.ai-team/Agents/Anvil/charter.md': '#',
      '.squad/log/a.md': '',
      'app/src/a.ts': '',
      'nested/.git': '',
    });
    const squad = await readSquad(project.at('app/src'));
    assert.deepEqual(
      [squad?.folder, squad?.members[0]?.charter],
      ['../../.ai-team', '../../.ai-team/Agents/Anvil/charter.md'],
    );
    assert.equal(await readSquad(project.at('nested')), undefined);
    fs.rmdirSync(project.at('.git'));
    assert.equal(await readSquad(project.at('app')), undefined);
    assert.equal((await readSquad(project.folder))?.folder, '.ai-team');
  });

  it('refuses a Squad that cannot be used, with the cause', async () => {
    const cases: [Files, RegExp][] = [
      [
        { '.squad/config.json': '{"stateLocation": "external"}' },
        /team.md is missing.*outside the working tree/,
      ],
      [{ '.squad/team.md': `\`\`\`\n${roster('Anvil | Dev')}\`\`\`` }, /no table with a Name column/],
      [{ '.squad/team.md': roster('Scribe | Logger') }, /lists no working member/],
      [{ '.squad/team.md': roster(...Array<string>(201).fill('Anvil | Dev')) }, /over 200 members/],
      [{ '.squad/team.md': 'x'.repeat(1_100_000) }, /over the limit of 1 MB/],
    ];
    for (const [files, message] of cases) await assert.rejects(read(files), { name: 'Refusal', message });
    const [linked, piped] = [createProject({ '../other/team.md': roster('Anvil | Dev') }), createProject()];
    linked.link('.squad', '../other');
    piped.pipe('.squad/team.md');
    await assert.rejects(readSquad(linked.folder), { name: 'Refusal', message: /^.squad is behind a link/ });
    await assert.rejects(readSquad(piped.folder), { name: 'Refusal', message: /not an ordinary file/ });
  });
});
