/** A Squad's state and the team's memory, as real tools give them to the model. */
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { roomTool, say } from '../../rig/model/steps.ts';
import { useTeams } from '../../rig/team.ts';
import { allTools } from '../../rig/tools.ts';

const teamFile = (team: object) => ({ '.band/team.yaml': JSON.stringify({ version: 1, ...team }) });

describe('team knowledge on real tools', () => {
  const createTeam = useTeams();

  it("gives each member of a Squad its share, on all five tools, and leaves decisions in Squad's inbox", async () => {
    const names = ['Compass', 'Anvil', 'Lens', 'Quill', 'Rivet'];
    const members = names.map((name, index) => ({
      name,
      role: index === 0 ? 'architect' : 'consultant',
      harness: allTools[index],
      charter: `.squad/agents/${name.toLowerCase()}/charter.md`,
    }));
    const band = await createTeam([], {
      tools: allTools,
      files: {
        ...teamFile({ squad: '.squad', members }),
        ...Object.fromEntries(
          members.flatMap(({ name, charter }) => [
            [charter, `# ${name}\n\nCharter of ${name}.\n`],
            [charter.replace('charter', 'history'), `## Learnings\n\n- History of ${name}.\n`],
          ]),
        ),
        '.squad/routing.md': '| Work Type | Route To |\n|-|-|\n| Tide tables | **anvil** 🔧 |\n',
        '.squad/decisions.md': '### 2025-01-02: Depths\n**By:** Compass\n**What:** Depths are in fathoms.\n',
        '.squad/skills/knots/SKILL.md': '# Knots\n\nHow this crew ties a bowline.\n',
        '.claude/skills/maps/SKILL.md': '---\nname: maps\ndescription: Reads sea charts.\n---\nBody\n',
        '.agents/skills/flags/SKILL.md': '---\nname: flags\ndescription: Hoists signal flags.\n---\nBody\n',
      },
    });
    for (const [index, name] of names.entries()) {
      band.model.script(`You are ${name},`, [
        roomTool('remember', { kind: 'decision', text: `Decided by ${name}.` }),
        say(`@${names[index + 1] ?? 'user'} over to you.`),
      ]);
    }
    const { code, stdout, stderr } = await band.run(['run', 'Each decide something.']);
    assert.equal(code, 0, stdout + stderr);
    band.model.assertFinished();

    for (const [index, name] of names.entries()) {
      const request = band.model.requestsFrom(`You are ${name},`)[0]!;
      const found = (pattern: RegExp) => JSON.stringify(request.body).match(pattern) ?? [];
      assert.ok(request.tools.includes('mcp__band__remember'), name);
      assert.deepEqual([...new Set(found(/(Charter|History) of \w+/g))].sort(), [
        `Charter of ${name}`,
        `History of ${name}`,
      ]);
      assert.equal(found(/Tide tables → Anvil/g).length, index === 0 ? 1 : 0, name);
      assert.deepEqual(
        [/in fathoms/g, /ties a bowline/g, /Reads sea charts/g, /Hoists signal flags/g].map(
          (each) => found(each).length,
        ),
        [1, 1, 1, 1],
        name,
      );
    }
    assert.equal(band.project.git('status', '--short'), '?? .squad/decisions/');
    assert.equal(readdirSync(join(band.project.path, '.squad/decisions/inbox')).length, names.length);
  });

  it('knows in the next room what was recorded in the last', async () => {
    const members = [
      { name: 'Compass', role: 'architect', harness: 'claude-code' },
      { name: 'Anvil', role: 'engineer', harness: 'codex' },
    ];
    const band = await createTeam([], { files: teamFile({ members }) });
    band.model.script('You are Compass,', [
      roomTool('remember', { kind: 'decision', text: 'Depths are in fathoms.' }),
      roomTool('remember', { kind: 'learning', text: 'The owner likes short reports.' }),
      say('Noted.'),
      say('@Anvil sound the bay.'),
      say('Sounded.'),
    ]);
    band.model.script('You are Anvil,', [say('Nine fathoms.')]);
    for (const task of ['Settle the unit.', 'Sound the bay.']) {
      const { code, stdout, stderr } = await band.run(['run', task]);
      assert.equal(code, 0, stdout + stderr);
    }
    const known = (name: string, request: number) =>
      band.model.requestsFrom(`You are ${name},`)[request]!.instructions.match(/in fathoms|short reports/g);
    assert.deepEqual(
      [known('Compass', 0), known('Compass', 3), known('Anvil', 0)],
      [null, ['in fathoms', 'short reports'], ['in fathoms']],
    );
    band.model.assertFinished();
  });
});
