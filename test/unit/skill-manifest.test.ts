/** The text of a SKILL.md as people write it: what is mended, what is refused, and what the copy says. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'yaml';
import { errorsAmong } from '../../server/protocol/index.ts';
import { readManifest } from '../../server/skills/manifest.ts';
import { Problems } from '../../server/skills/problems.ts';
import { decodeMarkdown } from '../../server/skills/text.ts';

const BODY = '\nRead the diff.\n';
const withFields = (fields: string) => `---\n${fields}\n---\n${BODY}`;
const described = (value: string) => withFields(`name: review\ndescription: ${value}`);
const withOthers = (fields: string) => withFields(`name: review\ndescription: Reviews.\n${fields}`);
const CLEAN = described('Reviews.');

async function read(content: string | Buffer, { strict = false, folder = 'review' } = {}) {
  const problems = new Problems(strict);
  const remarks = problems.about('SKILL.md');
  const manifest = await problems.attempt('SKILL.md', () =>
    readManifest(decodeMarkdown(Buffer.from(content), remarks), folder, remarks),
  );
  return { manifest, problems: problems.list };
}

/** The frontmatter of a copy, as a tool with a strict YAML parser gets it. */
const fieldsIn = (text: string) => parse(/^---\n([^]*?\n)---\n/.exec(text)![1]!);

describe('a SKILL.md', () => {
  const utf16 = Buffer.from(`\ufeff${CLEAN}`, 'utf16le');
  const text = (value: string): [string, number, object] => [described(value), 3, { description: value }];
  const mended: Record<string, [content: string | Buffer, line: number, fields?: object]> = {
    'a byte order mark': [`\ufeff${CLEAN}`, 1],
    'UTF-16': [utf16, 1],
    'big-endian UTF-16': [Buffer.from(utf16).swap16(), 1],
    'blank lines first': [`\n\n${CLEAN}`, 1],
    'a colon in a value': text('Use when: a diff is ready'),
    'a colon at the end': text('Use for:'),
    'bracket groups': text('[beta] Reviews [all] code'),
    'one bracket group': text('[Reviews]'),
    'emphasis first': text('**Always** review'),
    'a backtick first': text('`git diff` helper'),
    'quoted words first': text('"review" or "check"'),
    'a number for a description': text('1.10'),
    'an apostrophe in single quotes': [described("'It's a review'"), 3, { description: "It's a review" }],
    'a backslash in double quotes': [described('"Reads C:\\work"'), 3, { description: 'Reads C:\\work' }],
    'a colon in a second line': [
      described('Reviews.\n  Use when: asked'),
      3,
      { description: 'Reviews. Use when: asked' },
    ],
    'a value wrapped to the margin': [
      described('Reviews\nall code.'),
      3,
      { description: 'Reviews all code.' },
    ],
    'several argument groups': [withOthers('argument-hint: [a] [b]'), 4, { 'argument-hint': '[a] [b]' }],
    'a colon in a nested value': [withOthers('metadata:\n  note: a: b'), 4, { metadata: { note: 'a: b' } }],
    'tabs for indentation': [withOthers('metadata:\n\tnote: a'), 4, { metadata: { note: 'a' } }],
    'a file pattern': [withOthers('globs: *.ts'), 4, { globs: '*.ts' }],
    'a list of file patterns': [
      withOthers('paths:\n  - *.ts\n  - **/*.md'),
      4,
      { paths: ['*.ts', '**/*.md'] },
    ],
    'examples in the description': [
      described('Reviews.\n<example>\nuser: a\n</example>\n<example>\nuser: b\n</example>'),
      3,
      { description: 'Reviews. <example> user: a </example> <example> user: b </example>' },
    ],
    'a fence around it all': [`\`\`\`skill\n${CLEAN}\`\`\`\n`, 1],
    'no space after a colon': [withFields('name:review\ndescription: Reviews.'), 2],
    'a capital in a key': [withFields('name: review\nDescription: Reviews.'), 3],
    'a field repeated alike': [withOthers('name: review'), 4],
    'no name': [withFields('description: Reviews.'), 1],
    'another name': [withFields('name: Code Review\ndescription: Reviews.'), 2],
    'no description': [withFields('name: review'), 1, { description: 'Read the diff.' }],
    'no frontmatter': [`# Review\n<!-- draft -->\n\n> Reviews.\n${BODY}`, 1],
    'a long description': [described('é'.repeat(1025)), 3, { description: `${'é'.repeat(1023)}…` }],
  };
  for (const [title, [content, line, fields]] of Object.entries(mended)) {
    it(`is mended for ${title}, unless the check is strict`, async () => {
      const { manifest, problems } = await read(content);
      assert.deepEqual(
        problems.map((one) => [one.level, one.line]),
        [['warning', line]],
      );
      assert.deepEqual(fieldsIn(manifest!.text), { name: 'review', description: 'Reviews.', ...fields });
      assert.ok(manifest!.text.endsWith(BODY));
      const strict = await read(content, { strict: true });
      assert.deepEqual(
        strict.problems.map((one) => [one.level, one.line]),
        [['error', line]],
      );
      assert.deepEqual((await read(manifest!.text, { strict: true })).problems, []);
    });
  }

  it('is read behind a licence comment, which the copy keeps', async () => {
    const { manifest, problems } = await read(`<!--\nMIT\n-->\n\n${withOthers('globs: *.ts')}`);
    assert.deepEqual(
      problems.map(({ line }) => line),
      [1, 8],
    );
    assert.deepEqual(fieldsIn(manifest!.text), { name: 'review', globs: '*.ts', description: 'Reviews.' });
    assert.ok(manifest!.text.endsWith(`${BODY}\n<!--\nMIT\n-->\n`));
  });

  const allowed: Record<string, [content: string, warnings: number, fields?: object]> = {
    CRLF: [CLEAN.replaceAll('\n', '\r\n'), 1],
    'a folded description': [described('>-\n  Use when:\n  asked'), 0, { description: 'Use when: asked' }],
    'a description of 1,024 characters': [described('x'.repeat(1024)), 0, { description: 'x'.repeat(1024) }],
    'a comment': [described('Reviews. # for now'), 1],
    'a comment on its own line': [described('Reviews.\n#draft: true'), 0],
    'a hash on a wrapped line': [
      described('Reviews\n  PR #<n> again'),
      1,
      { description: 'Reviews PR #<n> again' },
    ],
    'a hash in the words': [described('Fixes bug #12 again'), 1, { description: 'Fixes bug #12 again' }],
    'one argument group': [withOthers('argument-hint: [file]'), 1, { 'argument-hint': '[file]' }],
    'an alias': [
      withFields('name: review\ndescription: &all Reviews.\ntitle: *all'),
      0,
      { title: 'Reviews.' },
    ],
    'a merge': [withOthers('base: &base {a: 1}\n<<: *base'), 0, { base: { a: 1 }, a: 1 }],
    braces: [withFields('{ name: review, description: Reviews. }'), 0],
    'a margin': [withFields('  name: review\n  description: Reviews.'), 0],
  };
  for (const [title, [content, warnings, fields]] of Object.entries(allowed)) {
    it(`passes a strict check with ${title}`, async () => {
      const { manifest, problems } = await read(content, { strict: true });
      assert.deepEqual(
        problems.map(({ level }) => level),
        Array(warnings).fill('warning'),
      );
      assert.deepEqual(fieldsIn(manifest!.text), { name: 'review', description: 'Reviews.', ...fields });
      assert.doesNotMatch(manifest!.text, /[\r*]|<</);
    });
  }

  const bomb = Array.from(
    { length: 30 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  );
  const refused: Record<string, [content: string | Buffer, line: number, reason: RegExp]> = {
    'no body': ['---\nname: review\ndescription: Reviews.\n---\n \n', 4, /no instructions/],
    'nothing in it': ['', 1, /no instructions/],
    'an open frontmatter': [`---\nname: review\n${BODY}`, 1, /never closed/],
    'a legacy encoding': [Buffer.from(described('Café'), 'latin1'), 3, /Save it as UTF-8/],
    'binary content': [`${CLEAN}\0`, 7, /Save it as UTF-8/],
    'two descriptions': [withOthers('description: Other.'), 4, /also on line 3/],
    'a list for a description': [described('\n  - one\n  - two'), 3, /must be text/],
    'a list for a frontmatter': [withFields('- one'), 2, /must hold fields/],
    'broken nesting': [withOthers('metadata:\n    a: 1\n  b: 2'), 6, /not valid YAML/],
    'an alias bomb': [withOthers(`a0: &a0 x\n${bomb.join('\n')}`), 5, /aliases/],
    'an alias to itself': [withOthers('a: &a [*a]'), 4, /aliases/],
    'a huge frontmatter': [withOthers(`a: ${'['.repeat(70_000)}`), 2, /longer than 65,536/],
  };
  for (const [title, [content, line, reason]] of Object.entries(refused)) {
    it(`is refused for ${title}`, async () => {
      const { manifest, problems } = await read(content);
      assert.equal(manifest, undefined);
      assert.deepEqual(
        problems.map((one) => [one.level, one.line]),
        [['error', line]],
      );
      assert.match(problems[0]!.reason, reason);
    });
  }

  it('keeps other fields as written, and ends on a plain one', async () => {
    const others =
      "allowed-tools: Bash(git diff:*),  Read # both\nversion: 1.10\nmetadata:\n    owner: 'team'";
    const { manifest } = await read(withOthers(others));
    assert.equal(manifest!.text, withFields(`name: review\n${others}\ndescription: "Reviews."`));
  });

  it('escapes what another parser would take for the end of a line or of the frontmatter', async () => {
    for (const note of ['a --- b', 'a\u2028hooks', 'a\x85hooks']) {
      const { manifest } = await read(withOthers(`note: ${note}`));
      assert.equal(fieldsIn(manifest!.text).note, note);
      assert.doesNotMatch(manifest!.text, /a --- b|[\u2028\x85]/);
    }
  });

  it('takes its name from its folder, as far as that can be a name', async () => {
    const names = {
      'Code_Review v2': 'code-review-v2',
      révision: 'revision',
      评审: 'review',
      '2024': '2024',
      null: 'null',
      ['a'.repeat(64)]: 'a'.repeat(64),
      ['a'.repeat(65)]: 'review',
    };
    for (const [folder, name] of Object.entries(names))
      assert.equal(fieldsIn((await read(CLEAN, { folder })).manifest!.text).name, name);
    assert.match((await read(BODY, { folder: '评审' })).problems.at(-1)!.reason, /^Rename/);
  });

  const seeded = { seed: 20_260_105, numRuns: 400 };
  const joined = (pieces: string[]) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 }).map((some) => some.join(''));

  it('gives back any unquoted line of prose as its description', async () => {
    const prose = joined([
      'word',
      ' word',
      ': ',
      ':',
      ' [a]',
      ' {b}',
      ' "c"',
      "'s",
      ' ---',
      ' *d*',
      '\\',
      ',',
      ' é😀',
    ]);
    const start = fc.constantFrom('Use', '[x] y', '{x} y', '`x`', '@x', '*x* y', '%x', '- x', '"x" y');
    await fc.assert(
      fc.asyncProperty(start, prose, async (first, rest) => {
        const description = `${first}${rest}`.replace(/ +/g, ' ').trim();
        const { manifest } = await read(described(description));
        assert.equal(fieldsIn(manifest!.text).description, description);
        assert.equal(manifest!.text.split('---').length, 3);
      }),
      seeded,
    );
  });

  it('is either refused, or mended into a copy that is valid and needs no more mending', async () => {
    const piece = joined([
      ...'[]{}"\'#&*!|>?-,:\\\t '.split(''),
      ': ',
      'a',
      '1',
      '\n',
      '\n  ',
      '\n  - ',
      '\nb: ',
      '\u2028',
      '\x85',
    ]);
    const key = fc.constantFrom('name', 'description', 'argument-hint', 'metadata', 'allowed-tools');
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(fc.tuple(key, piece), { selector: ([name]) => name }),
        async (fields) => {
          const { manifest, problems } = await read(
            withFields(fields.map((field) => field.join(': ')).join('\n')),
          );
          if (!manifest) return assert.notDeepEqual(errorsAmong(problems), []);
          assert.deepEqual(fieldsIn(manifest.text), manifest.fields);
          assert.deepEqual((await read(manifest.text, { strict: true })).manifest?.fields, manifest.fields);
        },
      ),
      seeded,
    );
  });
});
