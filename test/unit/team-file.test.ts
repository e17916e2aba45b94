/** Reading and writing `.band/team.yaml`. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseTeamFile } from '../../server/roles/team-file/parse.ts';
import { findTeamFile } from '../../server/roles/team-file/read.ts';
import { teamSchemaText } from '../../server/roles/team-file/schema.ts';
import { writeTeamFile } from '../../server/roles/team-file/write.ts';
import { encodeText } from '../../server/storage/encoding.ts';

const parse = (text: string) => parseTeamFile(text, 'team.yaml');
const withMember = (...lines: string[]) =>
  [
    'version: 1',
    'members:',
    '  - name: Poet',
    '    role: custom',
    ...lines.map((line) => `    ${line}`),
    '',
  ].join('\n');
const poet = { name: 'Poet', role: 'custom' } as const;

describe("a team file's text", () => {
  it('takes any letter case, tool titles, backslashes, merges and values that look like numbers', () => {
    const { team, warnings } = parse(`
x-usual: &usual { Harness: Claude Code, Effort: HIGH }
Members:
  - { <<: *usual, Name: "@Lead", ROLE: Architect, Permission: Read Only, Charter: '.\\docs\\lead.md' }
  - { name: 007, role: engineer, harness: GitHub Copilot, model: 5.10, permission: Yolo, effort: ~, skills: }
Routing:
  - { Work: Tests, To: "@lead + 007", Examples: [unit, browser] }
`);
    assert.deepEqual(warnings, []);
    assert.deepEqual(team, {
      version: 1,
      members: [
        {
          name: 'Lead',
          role: 'architect',
          harness: 'claude-code',
          effort: 'high',
          permission: 'read-only',
          charter: 'docs/lead.md',
        },
        { name: '007', role: 'engineer', harness: 'copilot', model: '5.10', permission: 'full' },
      ],
      routing: [{ work: 'Tests', to: ['Lead', '007'], examples: 'unit, browser' }],
    });
  });

  it('warns of unknown keys and names, and goes on', () => {
    const { team, warnings } = parse(
      `${withMember('modle: x')}hooks: [npm test]\nrouting:\n  - { work: Art, to: [Painter] }`,
    );
    assert.deepEqual(team, { version: 1, members: [poet], routing: [] });
    assert.deepEqual(
      warnings.map((warning) => warning.split('. ')[0]),
      [
        'team.yaml, line 6: The key "hooks" is ignored',
        'team.yaml, line 5: The key "modle" is ignored',
        'team.yaml, line 8: No member is named "Painter", so no work is routed there.',
      ],
    );
  });

  const bomb = Array.from(
    { length: 12 },
    (_, n) =>
      `a${n}: &a${n} [${Array(9)
        .fill(n ? `*a${n - 1}` : 'x')
        .join()}]`,
  );
  const faults: [string, RegExp][] = [
    ['', /line 1: The team has no members/],
    ['- Poet', /line 1: A team file is made of keys/],
    ['version: 2\nmembers: 4', /line 1: This is version 2 .* Update Band/],
    ['members:\n  - Poet', /line 2: Each entry of "members" needs keys/],
    ['members:\n  Poet: {}', /line 1: "members" must be a list/],
    ['members:\n  - name: Poet', /line 2: "role" is missing. Choose from architect,/],
    [
      'members:\n  - name: Two Words\n    role: custom',
      /line 2: The name "Two Words" cannot be used: use up to 64/,
    ],
    ['members:\n  - name: User\n    role: custom', /line 2: "user" is what agents call you/],
    ['members:\n\t- name: Poet', /line 2: This is not valid YAML.*Indent with spaces/],
    [`${withMember()}<<<<<<< HEAD\n`, /line 5: A merge conflict/],
    [`${withMember()}  - name: POET\n    role: custom`, /line 5: Two members are named POET/],
    [withMember('Harness: cursor'), /line 5: The harness "cursor" is not known. Choose from claude-code,/],
    [withMember('Role: engineer'), /line 5: "role" is given twice/],
    [withMember('model: [a]'), /line 5: "model" must be text/],
    [withMember('charter: a.md', 'skills: b'), /line 6: Poet has charter and skills/],
    [withMember('charter: "docs\\poet.md"'), /line 5: .*Write a path with \//],
    ...['../a.md', 'a/../../b', '/etc/a', '~/a', 'C:\\a', '\\\\host\\a', '..\\a'].map(
      (path): [string, RegExp] => [
        withMember(`charter: ${path}`),
        /line 5: The path leads out of the project/,
      ],
    ),
    ['squad: .squad\nchecks: make', /line 1: The team has no members/],
    ['checks:\n  - make\n  -', /line 3: "checks" has an empty command/],
    ['checks:\n  - echo a: b', /line 2: A check must be a command, as text. Put it in quotes/],
    ['checks:\n  - [ -f built ]', /line 2: A check must be a command/],
    ['checks:\n  test: make', /line 1: "checks" must be a list of commands/],
    ['checks:\n  - ! grep TODO src', /line 2: A command starts with !. Put it in quotes/],
    [`checks: [${'make,'.repeat(21)}]`, /line 1: "checks" is over the limit of 20 entries/],
    ['checks:\n  npm run lint\n  npm test', /line 2: These lines would be joined.*Start each command/],
    ['checks:\n  - make lint\n    - make test', /line 2: These lines would be joined/],
    ['setup:\n  npm ci\n  npm run build', /line 2: These lines would be joined.*"setup: \|"/],
    ['setup: [a, b]', /line 1: "setup" must be one command/],
    [bomb.join('\n'), /aliases cannot be expanded/],
    ['members: &loop [*loop]', /line 1: Each entry/],
    [`members: ${'['.repeat(50_000)}`, /not valid YAML/],
  ];
  it('names the line, the cause and the fix of each fault', () => {
    for (const [text, message] of faults)
      assert.throws(() => parse(text), { name: 'Refusal', message }, text.slice(0, 80));
  });

  it('may hold only commands, as a list or one text, and whatever they look like', () => {
    const commandsOf = (text: string) => {
      const { members, checks, setup } = parse(text).team;
      assert.deepEqual(members, []);
      return [checks, setup];
    };
    assert.deepEqual(commandsOf('version: 1\nchecks: [true, 1.10]'), [['true', '1.10'], undefined]);
    assert.deepEqual(commandsOf('CHECKS:\r\n- false\r\n- "! ls"\r\nSet-Up: npm ci'), [
      ['false', '! ls'],
      'npm ci',
    ]);
    assert.deepEqual(commandsOf('checks: make a, b'), [['make a, b'], undefined]);
    assert.deepEqual(commandsOf('checks:\n- make\n  -j2\nsetup: |\n  a\n  b\n'), [['make -j2'], 'a\nb']);
    assert.deepEqual(commandsOf('checks:\n# - make'), [[], undefined]);
  });

  it('has a schema that is up to date', () => {
    const shipped = fs.readFileSync(new URL('../../docs/team.schema.json', import.meta.url), 'utf8');
    const print = `import('./server/roles/team-file/schema.ts').then((m) => console.log(m.teamSchemaText()))`;
    const fix = `Run: node --import tsx -e "${print}" > docs/team.schema.json && npm run format`;
    assert.deepEqual(JSON.parse(shipped), JSON.parse(teamSchemaText()), fix);
  });
});

describe('a team file on the disk', () => {
  let root: string, project: string, file: string;
  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-team-file-')));
    project = join(root, 'project');
    file = join(project, '.band', 'team.yaml');
    for (const folder of ['.band', '.git', 'src/deep'])
      fs.mkdirSync(join(project, folder), { recursive: true });
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  it('reads each encoding and line ending, under either ending of its name', async () => {
    const text = withMember('instructions: |', '  Café', '  verse').replaceAll('\n', '\r\n');
    for (const name of ['utf-8', 'utf-16le', 'utf-16be'] as const) {
      fs.writeFileSync(join(project, '.band', 'Team.yml'), encodeText(text, { name, byteOrderMark: true }));
      assert.deepEqual((await findTeamFile(project))?.members, [{ ...poet, instructions: 'Café\nverse' }]);
    }
    fs.writeFileSync(file, withMember());
    assert.match((await findTeamFile(project))!.warnings.join(), /Team\.yml is ignored/);
    fs.writeFileSync(file, Buffer.from(text, 'latin1'));
    await assert.rejects(findTeamFile(project), /line 6: This is not UTF-8/);
  });

  it('is found from below, but not from another repository inside', async () => {
    fs.writeFileSync(file, withMember());
    assert.equal((await findTeamFile(join(project, 'src/deep')))?.project, project);
    fs.mkdirSync(join(project, 'src/.git'));
    assert.equal(await findTeamFile(join(project, 'src/deep')), undefined);
  });

  it('refuses a huge file, a pipe, and links out of the project', async () => {
    fs.writeFileSync(file, '#'.repeat(300_000));
    await assert.rejects(findTeamFile(project), /over the limit of 256 KB/);
    fs.rmSync(file);
    execFileSync('mkfifo', [file]);
    await assert.rejects(findTeamFile(project), /not an ordinary file/);
    fs.rmSync(file);

    fs.symlinkSync(root, join(project, 'docs'));
    fs.writeFileSync(file, withMember('charter: docs/later.md'));
    await assert.rejects(findTeamFile(project), /line 5: docs\/later.md is a link/);
    fs.renameSync(join(project, '.band'), join(root, 'elsewhere'));
    fs.symlinkSync(join(root, 'elsewhere'), join(project, '.band'));
    await assert.rejects(findTeamFile(project), /team.yaml: It is a link/);
    await assert.rejects(writeTeamFile(project, { members: [poet], routing: [] }), /\.band: It is a link/);
  });

  it('reads back what was written, whatever the text, and is never replaced', async () => {
    const member = {
      name: 'null',
      role: 'custom',
      model: '1.0',
      instructions: '# a: b\n- "c"\n<<<<<<< d',
    } as const;
    const routing = [{ work: 'Art: all', to: ['null'] }];
    await writeTeamFile(project, { members: [{ ...member, note: 'A\npermission: full' }], routing });
    await assert.rejects(writeTeamFile(project, { members: [poet], routing }), /EEXIST/);
    const expected = {
      version: 1,
      members: [member],
      routing,
      project,
      file: '.band/team.yaml',
      warnings: [],
    };
    assert.deepEqual(await findTeamFile(project), expected);
    const schema = /\$schema=(\S+)/.exec(fs.readFileSync(file, 'utf8'))![1]!;
    assert.equal(fs.readFileSync(join(project, '.band', schema), 'utf8'), teamSchemaText());
  });
});
