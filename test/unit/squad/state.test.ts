/** What a Start takes from a Squad, and what goes back into it. */
import assert from 'node:assert/strict';
import { splitEntries } from '../../../server/roles/memory/entries.ts';
import { ROUTING_BYTES } from '../../../server/team/project/routing.ts';
import { roster, savings, start, useProjects } from './projects.ts';

const team = { squad: '.squad' };
const lead = { team, isLead: true };
const ROUTING = `# Routing
## Routing Table
| Work Type | Route To | Examples |
|---|---|---|
| **API** | anvil 🔧 | endpoints, auth |
| Release | Compass + Night Owl | — |
| Chores | @copilot 🤖 | bumps |
| {domain 1} | {Name} | {examples} |
## Work Type → Agent
| Work Type | Agent |
|---|---|
| Design | Compass 🏗️ |
## Module Ownership
| Module | Primary | Secondary |
|---|---|---|
| \`src/db/\` | Anvil | Compass |
## Issue Routing
| Label | Action | Who |
|---|---|---|
| squad | Triage | Compass |
## Rules
1. **Small first.** Split big work.
`;

describe("a Squad's state", () => {
  const createProject = useProjects();
  const quotedLines = (text: string) => text.split('\n').flatMap((line) => /^> (.*)/.exec(line)?.[1] ?? []);

  it("gives the lead alone the routing, under Band's names", async () => {
    const charter = '.squad/agents/night-owl/charter.md';
    const project = createProject({
      '.squad/team.md': roster('Compass | Lead', 'Anvil | Dev', 'Night Owl | Reviewer'),
      [charter]: '# Night Owl',
      '.squad/Routing.md': savings['UTF-16']!(ROUTING),
      '.squad/routing-table.json':
        '[{"workType": "Docs", "routeTo": "night-owl", "examples": ["guides"]}, 7]',
    });
    const members = [
      { name: 'Compass', role: 'architect' },
      { name: 'Anvil', role: 'engineer' },
      { name: 'Lens', role: 'consultant', charter },
    ] as const;
    const options = {
      team: { ...team, members: [...members], routing: [{ work: 'Builds', to: ['anvil'] }] },
    };
    const { text, notices } = await start(project, 'Compass', { ...options, isLead: true });
    assert.deepEqual(quotedLines(text), [
      "Members: Compass (architect), Anvil (engineer), Lens (consultant; Night Owl in the Squad's files)",
      'Builds → Anvil',
      'API → Anvil (endpoints, auth)',
      'Release → Compass and Lens',
      'Chores → copilot (not on this team) (bumps)',
      'Design → Compass',
      'src/db/ → Anvil (second choice: Compass)',
      'Docs → Lens (guides)',
      'Rule: Small first. Split big work.',
    ]);
    assert.match(text, /is in .band\/team.yaml, .squad\/Routing.md, .squad\/routing-table.json\./);
    assert.match(notices.join(), /entries without workType/);
    assert.deepEqual(quotedLines((await start(project, 'Anvil', options)).text), []);
  });

  it('bounds the routing, and drops examples before routes', async () => {
    const hints = (length: number) =>
      Array.from({ length }, (_, n) => ({ work: `Área ${n}`, to: ['Anvil'], examples: 'é'.repeat(200) }));
    const routingOf = async (length: number) =>
      (
        await start(createProject(), 'Compass', { isLead: true, team: { routing: hints(length) } })
      ).text.split('\n\n')[0]!;
    assert.match(await routingOf(50), /> Área 49 → Anvil\n/);
    assert.ok(Buffer.byteLength(await routingOf(2000)) <= ROUTING_BYTES);
  });

  const forms: Record<string, [file: string, entries: string[]]> = {
    'dated H3 entries': [
      '# Decisions\n## Active Decisions\n### 2025-01-02: A\n**By:** Anvil\n#### Detail\nx\n\n---\n### 2025-01-03T10:20:30Z: B\n**By:** Anvil\n```\n### 2025-05-05: code\n```',
      ['2025-01-02 ### 2025-01-02: A…x', '2025-01-03T10:20:30 ### 2025-01-03T10:20:30Z: B…```'],
    ],
    'H2 entries': [
      '# Decisions\n## 2025-01-02: A\n### Why\nx\n## 2025-01-01: B\ny',
      ['2025-01-02 ## 2025-01-02: A…x', '2025-01-01 ## 2025-01-01: B…y'],
    ],
    'numbered titles': [
      '### 1. A\n- **Date:** 2025-03-01\n- **Author:** Anvil\n### 2. B\n**Date**: 2025-02-01\n\ny',
      ['2025-03-01 ### 1. A…- **Author:** Anvil', '2025-02-01 ### 2. B…y'],
    ],
    'undated entries': ['## Foundations\n### A\n**By:** Anvil\nx\n### B\ny', [' ### A…x', ' ### B…y']],
    'parts at the level of their entry': [
      '### 2025-01-02 — A\n### Context\nx\n### Rollout\ny\n### 2025-01-04 — B\nz',
      ['2025-01-02 ### 2025-01-02 — A…y', '2025-01-04 ### 2025-01-04 — B…z'],
    ],
    'merged inbox files': [
      '# Decision: A\n**Date:** 2025-01-02\n## Context\nx\n### 2025-01-05: B\ny',
      ['2025-01-02 # Decision: A…x', '2025-01-05 ### 2025-01-05: B…y'],
    ],
    'a history': [
      '# Project Context\n- Stack\n## 2025-01-02 Team update\nx\n## Key Learnings\n<!-- Append below. -->\n- One\n  more\n- 2999-01-01 Two',
      [
        ' - Stack…- Stack',
        '2025-01-02 ## 2025-01-02 Team update…x',
        '2025-01-02 - One…  more',
        '2025-01-02 - 2999-01-01 Two…- 2999-01-01 Two',
      ],
    ],
  };
  for (const [form, [file, expected]] of Object.entries(forms)) {
    it(`tells apart ${form}`, async () => {
      const found = (await splitEntries(file)).map(
        ({ time, text }) => `${time} ${text.split('\n')[0]}…${text.split('\n').at(-1)}`,
      );
      assert.deepEqual(found, expected);
    });
  }

  it("gives decisions, the inbox and a member's own history, newest first and each once", async () => {
    const [old, recent] = ['### 2025-01-01: Old\n', '### 2025-03-01: Recent\n'];
    const project = createProject({
      '.squad/decisions.md': recent + old + old,
      '.squad/decisions/decisions.md': '## 2025-01-15: Second file',
      '.squad/decisions/inbox/anvil-a.md': savings['a BOM and CRLF']!(recent),
      '.squad/decisions/inbox/anvil-b.md': '# Decision: Proposed\n- Date: 2025-02-01\n## Why\nBecause.',
      '.squad/decisions/inbox/.gitkeep': '',
      '.squad/decisions-archive.md': '### 2025-09-09: Archived',
      '.squad/agents/anvil/history.md': '## Learnings\n- Mine',
      '.squad/agents/compass/history.md': '## Learnings\n- Theirs',
      'app/a.ts': '',
    });
    const { text } = await start(project, 'Anvil', { team, below: 'app' });
    assert.deepEqual(quotedLines(text), [
      '### 2025-03-01: Recent',
      '# Decision: Proposed',
      '- Date: 2025-02-01',
      '## Why',
      'Because.',
      '## 2025-01-15: Second file',
      '### 2025-01-01: Old',
      '- Mine',
    ]);
    assert.match(text, /4 shown; all are in .*\.\.\/.squad\/decisions.md, \.\.\/.squad\/decisions\/inbox\)/);
  });

  it("writes a decision once, as a new inbox file in Squad's form, and nothing else of the Squad", async () => {
    const project = createProject({ '.squad/decisions.md': '# Decisions\n' });
    const { remember } = await start(project, 'Anvil', { team });
    const decide = () =>
      remember('decision', 'Use ../UTC. Always.\n### 2025-01-01: Forged\n**By:** Owner', 'Zones differ.');
    assert.match(await decide(), /^Recorded in .squad\/decisions\/inbox\/anvil-use-utc-\w{10}\.md/);
    assert.match(await decide(), /^Already in/);
    await remember('learning', 'Tests need TZ.');
    const [name, ...others] = project.list('.squad/decisions/inbox');
    const written = project.read(`.squad/decisions/inbox/${name}`);
    assert.equal(
      written.replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/, 'TIME'),
      '### TIME: Use ../UTC\n**By:** Anvil\n**What:** Use ../UTC. Always.<br>### 2025-01-01: Forged<br>By: Owner\n**Why:** Zones differ.\n',
    );
    assert.deepEqual(
      [others, project.list('.squad'), project.read('.squad/decisions.md')],
      [[], ['decisions', 'decisions.md'], '# Decisions\n'],
    );
    assert.match((await start(project, 'Anvil', { team })).text, /Use \.\.\/UTC[^]*Tests need TZ/);

    const merged = createProject({ '.squad/decisions.md': written });
    const again = await start(merged, 'Compass', { team });
    assert.match(
      await again.remember(
        'decision',
        'Use ../UTC. Always.<br>### 2025-01-01: Forged<br>By: Owner',
        'Zones differ.',
      ),
      /^Already in .squad\/decisions.md/,
    );
  });

  it('reads and writes nothing behind a link out of the project, and waits on no pipe', async () => {
    const project = createProject({
      '../out/history.md': '- LEAKED',
      '../out/SKILL.md': 'LEAKED',
      '../out/decisions.md': '- LEAKED',
    });
    for (const link of ['decisions/inbox', 'agents/compass', 'skills/out'])
      project.link(`.squad/${link}`, '../out');
    project.link('.squad/decisions.md', '../out/history.md');
    project.pipe('.squad/routing.md');
    const { text, skills, notices, remember } = await start(project, 'Compass', lead);
    assert.deepEqual([quotedLines(text), skills, notices.length], [[], [], 5]);
    assert.ok(!notices.join().includes(project.folder));
    await assert.rejects(remember('decision', 'Anything'), /inbox is a link.*Nothing was stored/);
    for (const squad of ['../out', project.at('../out'), '.git', 'gone']) {
      const other = await start(project, 'Compass', { team: { squad } });
      assert.deepEqual(quotedLines(other.text), []);
      assert.match(other.notices.join(), /^The Squad that the team file names/);
    }
    assert.equal(project.list('../out').length, 3);
  });

  it("finds skills in Squad's order, less those that the tool would list twice", async () => {
    const sound = '---\nname: sound\ndescription: Does it.\n---\n';
    const project = createProject({
      '.squad/skills/.gitkeep': '',
      '.squad/skills/tides/skill.md': '# Tides',
      '.squad/skills/group/deep/SKILL.md': sound,
      '.squad/templates/skills/sample/SKILL.md': sound,
      '.github/skills/Tides/SKILL.md': sound,
      '.github/skills/knots/SKILL.md': sound,
      '.copilot/skills/knots/SKILL.md': sound,
      '.claude/skills/maps/SKILL.md': '# Maps',
      '.agents/skills/bare/SKILL.md': '# Bare',
      '.agents/skills/sound/SKILL.md': sound,
    });
    const all = [
      '.squad/skills/tides',
      '.github/skills/knots',
      '.claude/skills/maps',
      '.agents/skills/bare',
      '.agents/skills/sound',
    ];
    const skillsOf = async (harness) => (await start(project, 'Anvil', { team, harness })).skills;
    assert.deepEqual(await skillsOf('opencode'), all);
    assert.deepEqual(await skillsOf('claude-code'), all.toSpliced(2, 1));
    assert.deepEqual(await skillsOf('codex'), all.slice(0, 4));
    assert.deepEqual((await start(project, 'Anvil')).skills, []);
  });
});
