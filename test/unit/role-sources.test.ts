/** The rules and limits of linked files and folders, and what a Start makes of them. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import {
  errorsAmong,
  type Agent,
  type ApprovalEnding,
  type ProjectFileRequest,
} from '../../server/protocol/index.ts';
import { copySkills } from '../../server/roles/private-skills.ts';
import { checkSourceToSave } from '../../server/roles/role-source.ts';
import { roleText } from '../../server/roles/role-text.ts';
import { copyPackagedSkill } from '../../server/skills/packaged.ts';
import { readSource, type ReadOptions } from '../../server/skills/source.ts';
import { roleAtStart } from '../../server/team/session/role.ts';

const MIB = 1024 * 1024;
const packaged = resolve('skills');
const manifest = (name: string, more = '', body = 'Steps.') =>
  `---\nname: ${name}\ndescription: Teaches ${name}.\n${more}---\n${body}\n`;

describe('role sources', () => {
  let root: string;
  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-sources-')));
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  const at = (path: string) => join(root, path);
  function put(path: string, content: string | Buffer = '', mode?: number) {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content, { mode });
  }
  const skill = (path: string, more?: string, body?: string) =>
    put(`${path}/SKILL.md`, manifest(path.split('/').at(-1)!, more, body));
  const times = (count: number, make: (index: number) => void) =>
    Array.from({ length: count }, (_, index) => make(index));
  const folder = (path = 'skills', options?: ReadOptions) =>
    readSource({ kind: 'folder', path: at(path) }, options);
  const errorsOf = async (reading: ReturnType<typeof readSource>) =>
    errorsAmong((await reading).problems)
      .map(({ path, reason }) => `${relative(root, path)}: ${reason}`)
      .join('\n');

  describe('a skills folder', () => {
    it('has a skill for each subfolder with a manifest, and may itself be a link', async () => {
      skill('skills/one');
      put('skills/two/skill.MD', manifest('two'));
      put('skills/README.md');
      skill('skills/drafts/three');
      fs.symlinkSync(root, at('skills/drafts/link'));
      execFileSync('mkfifo', [at('skills/pipe')]);
      fs.symlinkSync(at('skills'), at('link'));
      const { skills, problems } = await folder('link');
      assert.deepEqual(
        skills.map(({ name }) => name),
        ['one', 'two'],
      );
      assert.deepEqual(
        problems.map(({ level, path }) => [level, path]),
        [['warning', at('skills/two/skill.MD')]],
      );
      assert.match(await errorsOf(folder('link', { strict: true })), /must be named SKILL.md/);
    });

    const link = (path: string) => () => fs.symlinkSync(at('skills/one/SKILL.md'), at(path));
    const pipe = (path: string) => () => execFileSync('mkfifo', [at(path)]);
    const refused: Record<string, [path: string, make: (path: string) => () => unknown, reason: string]> = {
      'a link at the top': ['skills/link', link, 'Symbolic links'],
      'a link in a skill': ['skills/one/link', link, 'Symbolic links'],
      'a link for a manifest': ['skills/two/SKILL.md', link, 'Symbolic links'],
      'a pipe in a skill': ['skills/one/pipe', pipe, 'It is a pipe'],
      'a pipe for a manifest': ['skills/two/SKILL.md', pipe, 'It is a pipe'],
      'a folder for a manifest': [
        'skills/two/SKILL.md',
        (path) => () => fs.mkdirSync(at(path)),
        'It is a folder',
      ],
      'a nested skill': ['skills/one/a/b/SKILL.md', (path) => () => put(path), 'A skill cannot be nested'],
      'two skills of one name': ['skills/one', () => () => skill('skills/One_'), 'It gets the same name'],
    };
    for (const [title, [path, make, reason]] of Object.entries(refused)) {
      it(`is refused for ${title}`, async () => {
        skill('skills/one');
        fs.mkdirSync(at('skills/two'));
        make(path)();
        assert.match(await errorsOf(folder()), new RegExp(`^${path}: ${reason}.*$`));
      });
    }

    const bytesOfOne = manifest('one').length;
    const limits: Record<string, [fill: () => unknown, exceed: () => unknown]> = {
      '64 skills': [() => times(63, (index) => skill(`skills/s${index}`)), () => skill('skills/last')],
      '2,000 files': [
        () => times(1999, (index) => put(`skills/one/a/${index}`)),
        () => put('skills/one/last'),
      ],
      '4,096 files and folders': [
        () => times(4094, (index) => put(`skills/${index}`)),
        () => put('skills/last/a'),
      ],
      '16 MB': [
        () => put('skills/one/large', Buffer.alloc(16 * MIB - bytesOfOne)),
        () => put('skills/one/last', 'x'),
      ],
      '1 MiB': [
        () => put('skills/one/SKILL.md', manifest('one').padEnd(MIB)),
        () => fs.appendFileSync(at('skills/one/SKILL.md'), 'x'),
      ],
    };
    for (const [limit, [fill, exceed]] of Object.entries(limits)) {
      it(`may reach the limit of ${limit}, and not pass it`, async () => {
        skill('skills/one');
        fill();
        assert.equal(await errorsOf(folder()), '');
        exceed();
        assert.match(await errorsOf(folder()), new RegExp(`^.* ${limit}\\. .*$`));
      });
    }

    it('is suggested from a skill, and from above', async () => {
      skill('project/skills/one');
      skill('project/.claude/skills/two');
      skill('project/node_modules/skills/three');
      put('empty/README.md');
      assert.deepEqual((await folder('project/skills/one')).suggestions, [at('project/skills')]);
      assert.deepEqual((await folder('project')).suggestions, [
        at('project/skills'),
        at('project/.claude/skills'),
      ]);
      skill('outer/one');
      skill('outer/one/examples');
      assert.match((await folder('outer/one')).problems[0]!.reason, /own SKILL.md is not loaded/);
      skill('project/template');
      assert.deepEqual((await folder('project')).suggestions, [at('project/skills')]);
      assert.match(await errorsOf(folder('empty')), /holds no skill. Give each/);
      assert.match(await errorsOf(folder('empty/README.md')), /not a folder/);
      assert.match(await errorsOf(folder('gone')), /does not exist/);
    });

    it('is copied as it was read, and replaces a packaged skill whole', async () => {
      skill('skills/band-room');
      put('skills/band-room/bin/run.sh', 'checked', 0o700);
      put('skills/band-room/data', Buffer.of(0xff, 13, 10), 0o655);
      const { skills } = await folder();
      put('skills/band-room/bin/run.sh', 'changed');
      await copySkills({ packaged, destination: root, role: 'engineer', skills });
      const copy = (path: string) => at(`band/skills/band-room/${path}`);
      assert.deepEqual(fs.readdirSync(at('band/skills')).sort(), ['band-engineer', 'band-room']);
      assert.deepEqual(fs.readdirSync(copy('')).sort(), ['SKILL.md', 'bin', 'data']);
      assert.equal(fs.readFileSync(copy('bin/run.sh'), 'utf8'), 'checked');
      assert.deepEqual(fs.readFileSync(copy('data')), Buffer.of(0xff, 13, 10));
      assert.deepEqual(
        ['bin/run.sh', 'data'].map((path) => fs.statSync(copy(path)).mode & 0o100),
        [0o100, 0],
      );
    });
  });

  it('reads a Markdown file, and refuses what is none', async () => {
    const file = (path: string) => readSource({ kind: 'file', path: at(path) });
    put('ROLE.MD', Buffer.from('\ufeffBe brief.\r\nBe kind.\r\n', 'utf16le'));
    assert.equal((await file('ROLE.MD')).text, 'Be brief.\nBe kind.');
    put('empty.md', ' \n');
    put('large.md', 'x'.repeat(MIB + 1));
    put('.env', 'KEY=1');
    fs.symlinkSync(at('.env'), at('link.md'));
    execFileSync('mkfifo', [at('pipe.md')]);
    const reasons = {
      'empty.md': /is empty/,
      'large.md': /1 MiB/,
      'link.md': /not a Markdown/,
      'pipe.md': /a pipe/,
    };
    for (const [path, reason] of Object.entries(reasons)) assert.match(await errorsOf(file(path)), reason);
  });

  it('saves only one source, by an absolute path, that passes', async () => {
    skill('skills/one');
    await checkSourceToSave({ prompt: null, skillsFolder: at('skills') });
    await assert.rejects(
      checkSourceToSave({ prompt: 'Be brief.', skillsFolder: at('skills') }),
      /one role source/,
    );
    await assert.rejects(checkSourceToSave({ skillsFolder: 'skills' }), /must be absolute/);
    skill('skills/one', '', '');
    await assert.rejects(
      checkSourceToSave({ skillsFolder: at('skills') }),
      /one.SKILL.md:4: error: The skill has no/,
    );
  });

  it('copies a packaged skill that stays valid, and never over anything', async () => {
    const copy = (name: string, newName?: string, path = at('new/skills')) =>
      copyPackagedSkill({ packaged, name, newName, folder: path });
    await copy('band-room');
    await copy('band-engineer', 'tester');
    const { skills, problems } = await folder('new/skills', { strict: true });
    assert.deepEqual(
      skills.map(({ name, files }) => [name, files.size]),
      [
        ['band-room', 6],
        ['tester', 0],
      ],
    );
    assert.deepEqual(problems, []);
    put('new/skills/tester/SKILL.md', 'mine');
    await assert.rejects(copy('band-architect', 'tester'), /already exists/);
    assert.equal(fs.readFileSync(at('new/skills/tester/SKILL.md'), 'utf8'), 'mine');
    await assert.rejects(copy('band-room', '../out'), /lowercase letters/);
    await assert.rejects(copy('band-chef'), /It has band-architect, /);
    await assert.rejects(copy('band-room', 'inner', at('new/skills/tester')), /is a skill itself/);
  });

  describe('at a Start', () => {
    const yes: ApprovalEnding = {
      type: 'answered',
      by: 'person',
      answer: { decision: 'allow', scope: 'once' },
    };
    const nobody: ApprovalEnding = { type: 'answered', by: 'policy', answer: { decision: 'deny' } };

    async function start(fields: Partial<Agent>, team: string[] = [], ending: ApprovalEnding = nobody) {
      const agent = { name: 'Reviewer', role: 'custom', permission: 'ask', prompt: null, ...fields } as Agent;
      const [asked, notices, log] = [[] as ProjectFileRequest[], [] as string[], [] as string[]];
      const role = await roleAtStart(agent, team.map(at), {
        folder: at('project'),
        project: at('project'),
        ask: (request) => (asked.push(request as ProjectFileRequest), Promise.resolve(ending)),
        warn: (text) => notices.push(text),
        log: (line) => log.push(line),
      });
      const names = role.skills.map(({ name }) => name);
      return { names, text: roleText({ ...agent, ...role }), asked, notices, log };
    }

    it("keeps a project's source inside the project", async () => {
      skill('outside/one');
      put('outside/role.md', 'Be brief.');
      skill('project/real/one');
      fs.symlinkSync(at('outside'), at('project/out'));
      fs.symlinkSync(at('project/real'), at('project/in'));
      const project = at('project');
      for (const source of [{ skillsFolder: at('project/out') }, { promptFile: at('project/out/role.md') }]) {
        await assert.rejects(start({ project, ...source }), /does not pass/);
        assert.equal((await start(source)).names.length, 1);
      }
      assert.deepEqual((await start({ project, skillsFolder: at('project/in') })).names, ['one']);
    });

    it("adds the team's skills leniently, below Band's and the agent's own", async () => {
      skill('own/review');
      put('project/team/notes/SKILL.md', '# Notes\n\nKeep notes.\n');
      for (const name of ['review', 'band-room', 'band-engineer']) skill(`project/team/${name}`);
      skill('project/team/hollow', '', '');
      skill('outside/away');
      fs.symlinkSync(at('outside/away'), at('project/team/away'));
      const team = fs.readdirSync(at('project/team')).map((name) => `project/team/${name}`);
      const { names, text, notices, log } = await start({ skillsFolder: at('own') }, team);
      assert.deepEqual(names, ['review', 'notes']);
      assert.match(text, /fits the task: notes\.[^]*Follow these skills: review\./);
      assert.match(notices.join(), /^Going on without these skills of the team: away, hollow\. [^/]*$/);
      assert.match(log.join('\n'), /hollow.SKILL.md:4: error/);
    });

    it("asks before a repository's skills run or allow anything, and anew when they change", async () => {
      skill('project/skills/plain', '', 'Prefer `println!` to `dbg!`.');
      skill('project/skills/allowing', 'base: &base {allowed-tools: Bash}\n<<: *base\n');
      skill('project/skills/hooked', 'hooks:\n  Stop: [make]\n');
      skill('project/skills/inline', '', 'Now: !`date`\n```!\nls\n```');
      skill('project/skills/scripted');
      put('project/skills/scripted/run.sh', 'one', 0o755);
      const skillsFolder = at('project/skills');
      const member = { project: at('project'), skillsFolder };

      const declined = await start(member);
      assert.deepEqual(declined.names, ['plain']);
      assert.match(declined.notices.join(), /allowing, hooked, inline, scripted/);
      const { path, effects, digest } = declined.asked[0]!;
      assert.equal(path, 'skills');
      assert.deepEqual(effects, [
        'Skill allowing: use without asking: Bash',
        'Skill hooked: run the hooks: {"Stop":["make"]}',
        'Skill inline: run as it loads: date',
        'Skill inline: run as it loads: ls',
        'Skill scripted: bring the executable run.sh',
      ]);
      const team = fs.readdirSync(skillsFolder).map((name) => `project/skills/${name}`);
      assert.deepEqual((await start({}, team)).names, ['plain']);

      skill('project/skills/plain', '', 'Other words.');
      const allowed = await start({}, team, yes);
      assert.deepEqual([allowed.names.length, allowed.asked[0]!.digest], [5, digest]);
      put('project/skills/scripted/run.sh', 'two');
      assert.notEqual((await start(member)).asked[0]!.digest, digest);
      assert.deepEqual((await start({ skillsFolder })).asked, []);
    });

    it("gives a charter's inline command to the model only as text, unless it is confirmed", async () => {
      put('project/charter.md', 'Begin with !`make`');
      const member = { project: at('project'), promptFile: at('project/charter.md') };
      const { names, text, asked } = await start(member);
      assert.deepEqual([names, asked[0]!.path], [[], 'charter.md']);
      assert.ok(text.endsWith('Begin with !`make`'));
      assert.deepEqual((await start(member, [], yes)).names, ['band-custom']);

      const written = await start({ project: at('project'), prompt: 'Begin with !`make`' });
      assert.deepEqual(
        [written.names, written.asked[0]!.path],
        [[], '.band/team.yaml (instructions of Reviewer)'],
      );
    });
  });
});
