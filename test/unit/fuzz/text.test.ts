/** The parsers of what people and models write, on random text and on very long text. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'yaml';
import { checkExtraArguments } from '../../../server/harness/extra-arguments/check.ts';
import { reviewedFlags } from '../../../server/harness/extra-arguments/flags.ts';
import { scrubArguments } from '../../../server/harness/extra-arguments/scrub.ts';
import { withNames, withTokens } from '../../../server/hub/mention-tokens.ts';
import { fold } from '../../../server/hub/store/search.ts';
import { AgentName, errorsAmong, Refusal, spellingLimits } from '../../../server/protocol/index.ts';
import { agentName, readRoster } from '../../../server/roles/squad/roster.ts';
import { readManifest } from '../../../server/skills/manifest.ts';
import { Problems } from '../../../server/skills/problems.ts';
import { decodeMarkdown } from '../../../server/skills/text.ts';
import { proseWords } from '../../../server/spelling/prose.ts';
import { asksQuestion, findMentions } from '../../../server/team/conversation/mentions.ts';
import { assertLinear, fuzzRuns, textOf } from '../../rig/fuzz.ts';

const MARKDOWN = [...'`*_~#>-.?[]()<\\/:! \na1'.split(''), '```', '\n\n', '](', '<!--', '-->', '\n- '];

describe('fuzzing mentions', () => {
  const members = [{ name: 'Ada' }, { name: 'Ada-2' }, { name: 'Zoë', fullName: 'owner/Zoë' }];
  const onHub = members.map(({ name }, id) => ({ id: `id${id}`, name, handle: `h/${id}`, wakes: false }));
  const pieces = [...MARKDOWN, '@', '@Ada', '@Ada-2', '@Zoë', '@owner/Zoë', '@x', ' and ', ', ', '. '];

  it('finds only words that are there, and the name that opens any text', () => {
    const property = fc.property(textOf(pieces), (text) => {
      const [first, ...rest] = findMentions(`@Ada ${text}`, members);
      assert.deepEqual(first, { word: 'Ada', member: members[0], opens: 'text' });
      for (const { word, member } of rest) {
        assert.ok(text.normalize('NFC').includes(word));
        if (member) assert.ok([member.name, member.fullName].includes(word));
      }
    });
    fc.assert(property, fuzzRuns(1000));
  });

  it('gives back the text that it turned into tokens', () => {
    const property = fc.property(textOf(pieces), (text) => {
      assert.equal(withNames(withTokens(text, onHub), onHub).toLowerCase(), text.toLowerCase());
    });
    fc.assert(property, fuzzRuns(500));
  });

  it('takes linear time', () =>
    assertLinear(
      (text) => [findMentions(text, members), asksQuestion(text), withTokens(text, onHub), fold(text)],
      {
        pieces,
        length: 60_000,
        runs: 20,
        known: [['a', '\u0301\u0316']],
      },
    ));
});

describe('fuzzing prose', () => {
  const pieces = [...MARKDOWN, 'wrld', "'", '’', '...', '@Ada', '=>', '\r\n', 'A', '—'];

  it('keeps exact, ordered offsets', () => {
    let wordCount = 0;
    const property = fc.property(textOf(pieces), (text) => {
      let end = 0;
      for (const { start, length, word } of proseWords(text, ['Ada'])) {
        wordCount++;
        assert.equal(text.slice(start, start + length), word);
        assert.ok(start >= end && /^\p{L}/u.test(word));
        end = start + length;
      }
    });
    fc.assert(property, fuzzRuns(1000));
    assert.ok(wordCount > 20);
  });

  it('takes linear time', () =>
    assertLinear((text) => proseWords(text, ['Ada']), {
      pieces,
      length: spellingLimits.characters - 40,
      runs: 60,
    }));
});

describe('fuzzing frontmatter', () => {
  const pieces = [
    '[]{}"\'#&*!|>?-,:\\ \na1'.split(''),
    [': ', '- ', '? ', '\n  ', '\n  - ', '\n  b: ', '\nb: ', '*.ts', '&a ', '*a', '<<: ', '!!set ', '---'],
    ['\nname: ', '\ndescription: ', '\nDescription:', '\nargument-hint: ', '<example>', '</example>'],
  ].flat();
  async function read(source: string, isStrict = false) {
    const problems = new Problems(isStrict);
    const remarks = problems.about('SKILL.md');
    const manifest = await problems.attempt('SKILL.md', () =>
      readManifest(decodeMarkdown(Buffer.from(source), remarks), 'review', remarks),
    );
    return { manifest, problems: problems.list };
  }
  const skill = (key: string, value: string) => `---\n${key}: ${value}\n---\nRead the diff.\n`;

  it('refuses with a reason, or makes a copy that strict YAML reads the same', async () => {
    let copyCount = 0;
    const key = fc.constantFrom('description', 'metadata', 'argument-hint');
    const property = fc.asyncProperty(key, textOf(pieces, 14), async (key, value) => {
      const { manifest, problems } = await read(skill(key, value));
      if (!manifest) return assert.notDeepEqual(errorsAmong(problems), []);
      copyCount++;
      const header = /^---\n([^]*?\n)---\n/.exec(manifest.text)![1]!;
      const strictly = JSON.parse(JSON.stringify(parse(header, { logLevel: 'error' })));
      assert.deepEqual(strictly, manifest.fields);
      assert.deepEqual((await read(manifest.text, true)).manifest?.fields, manifest.fields);
    });
    await fc.assert(property, fuzzRuns(200));
    assert.ok(copyCount > 20);
  });

  it('takes linear time', () =>
    assertLinear((text) => read(skill('description', text)), {
      pieces: [...pieces, '\nmetadata: '],
      length: 24_000,
      runs: 2,
      known: [['<example>', '\na: ']],
    }));
});

describe('fuzzing Squad tables', () => {
  const pieces = [...MARKDOWN, '|', ' | ', '\n| ', '\n|-|-|', '\\|', '~~', '{', '}', ':x', '<br>', '\n## '];
  const roster = (rows: string) => `## Members\n| Name | Role |\n|-|-|\n| Anvil | Dev |\n| ${rows}`;

  it('gives every row a name that can be mentioned', async () => {
    let rowCount = 0;
    const property = fc.asyncProperty(textOf(pieces), async (text) => {
      const rows = (await readRoster(roster(text))) ?? [];
      rowCount += rows.slice(1).length;
      for (const { name } of rows) AgentName.parse(agentName(name));
    });
    await fc.assert(property, fuzzRuns(100));
    assert.ok(rowCount > 20);
  });

  it('takes linear time', () =>
    assertLinear((text) => readRoster(roster(text)), {
      pieces,
      length: 40_000,
      runs: 8,
    }));
});

describe('fuzzing extra arguments', () => {
  for (const harness of ['claude-code', 'codex', 'copilot', 'omp', 'opencode'] as const) {
    const flags = reviewedFlags[harness].flatMap(({ names }) => names);
    const pieces = [...'=,"\'[]-. \\(*a1'.split(''), 'model_verbosity=', 'fast_mode', ...flags];
    const isAccepted = (words: string[]) => {
      try {
        checkExtraArguments(harness, words);
        return true;
      } catch (error) {
        assert.ok(error instanceof Refusal && !error.message.includes('§'), String(error));
        return false;
      }
    };

    it(`refuses or accepts any for ${harness}, and hides them in any output`, () => {
      const property = fc.property(fc.array(textOf(pieces, 3), { minLength: 1, maxLength: 4 }), (words) => {
        const marked = words.map((word) => (flags.includes(word) ? word : `${word}§`));
        if (isAccepted(marked)) assert.ok(flags.includes(marked[0]!.split('=')[0]!));
        for (const word of marked) assert.doesNotMatch(scrubArguments(`Bad: '${word}'`, marked), /§/);
      });
      fc.assert(property, fuzzRuns(150));
    });

    it(`takes linear time for ${harness}`, async () => {
      const asValue = (text: string) => flags.map((flag) => isAccepted([flag, text]));
      const known: [string, string][] = [['a', ' ']];
      await assertLinear((text) => [asValue(text), scrubArguments('Bad.', [text])], {
        pieces,
        length: 7800,
        runs: 8,
        known,
      });
      const words = [flags[0] ?? '--flag', 'a, "b"', ' '];
      await assertLinear((text) => scrubArguments(text, words), { pieces, length: 64_000, runs: 8, known });
    });
  }
});
