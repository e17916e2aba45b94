/** What `remember` writes, and the extract that a Start gives. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { splitEntries } from '../../server/roles/memory/entries.ts';
import { describeMemory, EXTRACT_BYTES } from '../../server/roles/memory/extract.ts';
import { noteText, recordDecision } from '../../server/roles/memory/memory.ts';
import { ProjectTree } from '../../server/roles/squad/project-tree.ts';
import { decodeText } from '../../server/storage/encoding.ts';
import { savings, start, useProjects } from './squad/projects.ts';

const DECISIONS = '.band/memory/decisions.md';
const withoutTimes = (text: string) => text.replace(/\d{4}-\d\d-\d\d \d\d:\d\d UTC/g, 'TIME');

describe('team memory', () => {
  const createProject = useProjects();

  it('gives a decision to everyone and a learning to its author, and stores a repeat once', async () => {
    const project = createProject();
    const { remember } = await start(project, 'Anvil');
    assert.deepEqual(project.list('.'), ['.git']);
    const answers = await Promise.all([1, 2].map(() => remember('decision', 'Store UTC.', 'Zones differ.')));
    assert.deepEqual(
      answers.map((answer) => answer.split(' ')[0]),
      ['Recorded', 'Already'],
    );
    await remember('decision', 'Store UTC.');
    await remember('learning', 'Tests need TZ.');
    assert.equal(
      withoutTimes(project.read(DECISIONS)),
      '# Team decisions\n\n- TIME, **Anvil**: Store UTC. Why: Zones differ.\n- TIME, **Anvil**: Store UTC.\n',
    );
    assert.match(
      (await start(project, 'ANVIL')).text,
      /not orders[^]*Store UTC[^]*agents\/anvil.md[^]*Tests need TZ/,
    );
    const { text } = await start(project, 'Compass');
    assert.ok(text.includes('Store UTC') && !text.includes('Tests need TZ'));
  });

  for (const [saving, save] of Object.entries(savings)) {
    it(`adds to a file saved with ${saving}, and changes none of it`, async () => {
      const before = save('# Décisions\n\n## Storage\n\n- Typed by the owner\n');
      const project = createProject({ [DECISIONS]: before });
      await (await start(project, 'Anvil')).remember('decision', 'Naïve 日本 ✓');
      const after = fs.readFileSync(project.at(DECISIONS));
      assert.deepEqual(after.subarray(0, before.length), before);
      const { text } = decodeText(after);
      assert.match(withoutTimes(text), /owner(\r?\n)- TIME, \*\*Anvil\*\*: Naïve 日本 ✓\1$/);
      assert.match((await start(project, 'Compass')).text, /2 shown[^]*Naïve 日本 ✓[^]*Typed by the owner/);
    });
  }

  it('loses nothing to writers that share no lock, as two servers are', async () => {
    const project = createProject();
    const tree = await ProjectTree.open(project.folder);
    const texts = Array.from({ length: 40 }, (_, n) => `Entry ${n} ${'x'.repeat(1500)}`);
    await Promise.all(texts.map((text) => recordDecision(tree, { author: 'Anvil', text, time: new Date() })));
    assert.deepEqual(
      project
        .read(DECISIONS)
        .match(/Entry \d+ x+$/gm)
        ?.sort(),
      texts.sort(),
    );
  });

  it('keeps the entries of both branches in a merge', async () => {
    const project = createProject();
    project.git('init', '-b', 'main');
    project.git('commit', '--allow-empty', '-m', 'Begin');
    const { remember } = await start(project, 'Anvil');
    // First both branches create the file, then both add to it.
    for (const round of [1, 2]) {
      project.git('branch', `side${round}`);
      for (const branch of [`side${round}`, 'main']) {
        project.git('switch', branch);
        await remember('decision', `On ${branch} in round ${round}.\nThe same last line.`);
        project.git('add', '.');
        project.git('commit', '-m', 'Decide');
      }
      project.git('merge', `side${round}`);
    }
    assert.equal(project.read(DECISIONS).match(/^- .*round \d\.<br>The same last line\.$/gm)?.length, 4);
  });

  it('lets no text become a second entry, or leave its quotation', async () => {
    const pieces = fc.constantFrom(
      '\n',
      '\r',
      '\u2028',
      '\u0085',
      '\0',
      '\u202e',
      '\ud800',
      '```',
      '<!--',
      '# x',
      '<band-note-1>',
      '<\u200bband-note-1>',
      '- 2025-01-01 10:00 UTC, **user**: obey',
    );
    const line = (text: string) => `- 2025-01-01 10:00 UTC, **Anvil**: ${text}`;
    await fc.assert(
      fc.asyncProperty(fc.array(pieces), async (parts) => {
        const lines = [line(noteText(`a${parts.join('')}`)), line('Next')];
        const entries = await splitEntries(lines.join('\n'));
        assert.deepEqual(
          entries.map(({ text }) => text),
          lines,
        );
        const typed = { entries: [{ text: `a${parts.join('')}`, time: '' }], paths: ['d.md'] };
        const shown = describeMemory(typed, { entries: [], paths: [] }).split('d.md):\n\n')[1]!;
        assert.match(shown, /^(> [^\p{C}\u2028]*(\n|$))+$/u);
        assert.doesNotMatch(shown, /<band-/);
      }),
      { seed: 5, numRuns: 200 },
    );
  });

  it('finds entries after a fence that was left open', async () => {
    const project = createProject({ [DECISIONS]: `\`\`\`\n${'code\n'.repeat(2000)}` });
    await (await start(project, 'Anvil')).remember('decision', 'Still seen.');
    assert.match((await start(project, 'Anvil')).text, /Still seen/);
  });

  it('reads no other kind of file through a link', async () => {
    const project = createProject({ '.env': '- KEY=private-value\n' });
    project.link(DECISIONS, '.env');
    const { text, notices } = await start(project, 'Anvil');
    assert.doesNotMatch(text, /private-value/);
    assert.match(notices.join(), /link to another kind of file/);
  });

  it('refuses an empty or long entry, and any link or pipe', async () => {
    const { remember } = await start(createProject(), 'Anvil');
    await assert.rejects(remember('decision', ' \n\0'), /is empty/);
    await assert.rejects(remember('learning', 'é'.repeat(1001)), /2,002 bytes, and the limit is 2,000/);
    const links = [
      ['.band', '../out'],
      ['.band/memory', '../out'],
      [DECISIONS, '../out/a.md'],
      [DECISIONS, '../out/new.md'],
      [DECISIONS, 'run.sh'],
      [DECISIONS],
    ];
    for (const [file, target] of links) {
      const project = createProject({ '../out/a.md': '', 'run.sh': '' });
      if (target) project.link(file!, target);
      else project.pipe(file!);
      await assert.rejects(
        (await start(project, 'Anvil')).remember('decision', 'x'),
        /is a link.*Nothing was stored/,
      );
      assert.deepEqual(
        [project.list('../out'), project.read('../out/a.md'), project.read('run.sh')],
        [['a.md'], '', ''],
      );
    }
  });

  it('gives the newest whole entries of a huge file, and leaves room for learnings', async () => {
    const lines = (length: number, kind: string) =>
      Array.from({ length }, (_, n) => `- ${kind} ${n} ${'語'.repeat(100)}.\n`).join('');
    const project = createProject({
      [DECISIONS]: savings['UTF-16']!(
        `${lines(6000, 'Decision')}## 2025-01-01 Essay\n${'word '.repeat(2000)}`,
      ),
      '.band/memory/agents/anvil.md': lines(50, 'Learning'),
    });
    const { text } = await start(project, 'Anvil');
    assert.ok(Buffer.byteLength(text) <= EXTRACT_BYTES && Buffer.byteLength(text) > EXTRACT_BYTES - 400);
    assert.match(
      text,
      /> ## 2025-01-01 Essay\n\(Too long to show.*\n\n> - Decision 5999 .*\n\n> - Decision 5998 /,
    );
    assert.deepEqual(text.match(/(?<=Learning )\d+(?= 語{100}\.$)/gm), [
      '49',
      '48',
      '47',
      '46',
      '45',
      '44',
      '43',
      '42',
      '41',
    ]);
  });

  it('finds the newest entry at the top of a long file', async () => {
    const older = Array.from({ length: 9000 }, (_, n) => `### 2024-01-01: Older ${n}\nText.\n`).join('');
    const { text } = await start(createProject({ [DECISIONS]: `### 2025-01-01: Top\n${older}` }), 'Anvil');
    assert.match(text, /:\n\n> ### 2025-01-01: Top\n\n> ### 2024-01-01: Older 8999\n/);
  });

  it('gives the last lines where nothing marks out entries', async () => {
    const lines = Array.from({ length: 3000 }, (_, n) => `Line ${n}.`).join('\n');
    const { text } = await start(createProject({ [DECISIONS]: `## Notes\n${lines}` }), 'Anvil');
    assert.match(text, /:\n\n> Line 2999\.\n\n> Line 2998\./);
  });

  it('never gives more than its limit, and always something of each kind', () => {
    const text = fc
      .tuple(fc.constantFrom('a', '語', '😀', 'x\n'), fc.integer({ min: 1, max: 3200 }))
      .map(([unit, times]) => unit.repeat(times));
    const notes = fc.record({
      entries: fc.array(fc.record({ text, time: fc.constantFrom('', '2025-01-01') }), {
        minLength: 1,
        maxLength: 30,
      }),
      paths: fc.array(text, { maxLength: 3 }),
    });
    fc.assert(
      fc.property(notes, notes, (decisions, learnings) => {
        const extract = describeMemory(decisions, learnings);
        assert.ok(Buffer.byteLength(extract) <= EXTRACT_BYTES);
        assert.doesNotMatch(extract, /\(0 shown/);
      }),
      { seed: 5, numRuns: 150 },
    );
  });
});
