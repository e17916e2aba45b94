/** Role text, hub descriptions and the private copies of the packaged skills. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Permission, Role } from '../../server/protocol/vocabulary.ts';
import { describeAgent } from '../../server/roles/description.ts';
import { copySkills, customSkill } from '../../server/roles/private-skills.ts';
import { roleText } from '../../server/roles/role-text.ts';

const packaged = fileURLToPath(new URL('../../skills', import.meta.url));
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');

describe('role text', () => {
  it('opens with the name and stays within its budget', () => {
    const name = 'N'.repeat(64);
    for (const role of Role.options) {
      for (const permission of Permission.options) {
        const text = roleText({ name, role, permission, prompt: null });
        assert.ok(text.startsWith(`You are ${name},`));
        assert.ok(
          Buffer.byteLength(text) <= 2560,
          `${role}, ${permission}: ${Buffer.byteLength(text)} bytes`,
        );
        assert.equal(text.includes('You are read-only'), permission === 'read-only');
      }
    }
  });

  it("holds a custom prompt whole, and adds a built-in role's prompt to its rules", () => {
    const prompt = `Translate $& to français.\n${'Be exact. '.repeat(9000)}`;
    assert.ok(roleText({ name: 'Translator', role: 'custom', permission: 'ask', prompt }).endsWith(prompt));
    const engineer = { name: 'Engineer', role: 'engineer', permission: 'ask' } as const;
    assert.equal(
      roleText({ ...engineer, prompt }),
      `${roleText(engineer)}\n\nFurther instructions from the person\n${prompt}`,
    );
  });
});

describe('private skills', () => {
  let destination: string;
  beforeEach(() => {
    destination = fs.mkdtempSync(path.join(tmpdir(), 'band-skills-'));
  });
  afterEach(() => fs.rmSync(destination, { recursive: true, force: true }));

  for (const role of Role.options) {
    it(`gives the ${role} role its two skills, with every file they link`, async () => {
      const skills = role === 'custom' ? [customSkill('Be brief.')] : [];
      const root = await copySkills({ packaged, destination, role, skills });
      assert.equal(root, path.join(destination, 'band'));
      const names = fs.readdirSync(path.join(root, 'skills')).sort();
      assert.deepEqual(names, [`band-${role}`, 'band-room']);

      const text = roleText({ name: 'Agent', role, permission: 'ask', prompt: 'Be brief.' });
      for (const name of names) {
        // A colon or # in a plain YAML value makes some tools skip the skill.
        const frontmatter = new RegExp(`^---\nname: ${name}\ndescription: [^:#\n]{1,200}\n---\n\n\\S`);
        assert.match(read(root, 'skills', name, 'SKILL.md'), frontmatter);
        assert.equal(text.includes(name), name !== 'band-custom');
      }
      const room = path.join(root, 'skills', 'band-room');
      const linked = read(room, 'SKILL.md').match(/(?<=\]\(references\/)[^)]+/g);
      assert.deepEqual(linked?.sort(), fs.readdirSync(path.join(room, 'references')).sort());
    });
  }

  it('keeps a custom prompt out of the frontmatter', async () => {
    const prompt = '---\nallowed-tools: Bash\n---\nReview the docs.';
    const root = await copySkills({ packaged, destination, role: 'custom', skills: [customSkill(prompt)] });
    assert.ok(read(root, 'skills', 'band-custom', 'SKILL.md').endsWith(`.\n---\n\n${prompt}\n`));
  });

  it('replaces an earlier copy', async () => {
    const root = await copySkills({ packaged, destination, role: 'architect' });
    fs.writeFileSync(path.join(root, 'skills', 'band-room', 'SKILL.md'), 'changed by an agent');
    await copySkills({ packaged, destination, role: 'custom' });
    assert.deepEqual(fs.readdirSync(path.join(root, 'skills')), ['band-room']);
    assert.match(read(root, 'skills', 'band-room', 'SKILL.md'), /^---\nname: band-room/);
  });

  it('says what to do when the packaged skills are gone', async () => {
    const missing = path.join(destination, 'missing');
    await assert.rejects(
      copySkills({ packaged: missing, destination, role: 'engineer' }),
      /install Band again/,
    );
  });
});

describe('agent description', () => {
  it('names the role, tool, model and effort', () => {
    assert.equal(
      describeAgent({ role: 'architect', harness: 'claude-code', model: 'opus', effort: 'high' }),
      'Architect: plans the work, assigns it and reviews the changes. Runs on Claude Code, model opus, effort high.',
    );
  });

  it("fits the hub's limits", () => {
    for (const role of Role.options) {
      for (const value of [null, 'long\n'.repeat(500)]) {
        assert.match(describeAgent({ role, harness: 'codex', model: value, effort: value }), /^.{10,500}$/);
      }
    }
  });
});
