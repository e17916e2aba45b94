/** The check of additional CLI arguments, and their removal from what a tool prints. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { allowedFlags, checkExtraArguments } from '../../server/harness/extra-arguments/check.ts';
import {
  codexFeatures,
  codexFeaturesToDisable,
  codexKeys,
} from '../../server/harness/extra-arguments/flags.ts';
import { followScrubbed, scrubArguments } from '../../server/harness/extra-arguments/scrub.ts';
import { Refusal } from '../../server/protocol/refusal.ts';
import { harnessesWithArguments, type Harness } from '../../server/protocol/vocabulary.ts';

const seeded = { seed: 4, numRuns: 500 };

function refusalOf(harness: Harness, words: string[]): string | undefined {
  try {
    checkExtraArguments(harness, words);
    return undefined;
  } catch (error) {
    assert.ok(error instanceof Refusal && error.reason === 'invalid-input');
    return error.message;
  }
}

describe('checking additional CLI arguments', () => {
  const accepted: [Harness, string[]][] = [
    ['opencode', []],
    ['claude-code', ['--fallback-model', 'sonnet', '--no-chrome', '--max-budget-usd=2.50']],
    ['claude-code', ['--debug-file', 'my "own" notes=1.log']],
    [
      'claude-code',
      ['--disallowed-tools', 'Bash(band stop *),WebFetch', '--disallowedTools=mcp__tracker__*'],
    ],
    ['claude-code', ['--disallowed-tools', 'mcp__bandwidth']],
    ['codex', ['-c', 'model_verbosity=low', '--config=service_tier="flex"', '--disable', 'apps']],
    ['copilot', ['--deny-tool', 'shell(git:*)', '--deny-tool=write']],
    ['omp', ['--no-lsp', '--smol=provider/small']],
  ];
  for (const [harness, words] of accepted) {
    it(`accepts ${JSON.stringify(words)} for ${harness}`, () =>
      assert.equal(refusalOf(harness, words), undefined));
  }

  const refused: [Harness, string[], RegExp][] = [
    ['opencode', ['--print-logs'], /^OpenCode takes no additional/],
    [
      'claude-code',
      ['--no-chrome', '--permission-mode', 'plan'],
      /^Line 2 .* does not allow, or sets itself/,
    ],
    ['claude-code', ['--add-dir', '/'], /does not allow/],
    ['claude-code', ['--fallback'], /does not allow/],
    ['claude-code', ['--'], /does not allow/],
    ['claude-code', ['--no-lsp'], /does not allow/],
    ['claude-code', ['Fix it'], /neither a flag nor/],
    ['claude-code', [''], /neither a flag nor/],
    ['claude-code', ['--betas', 'one', 'two'], /^Line 3 .* neither a flag nor/],
    ['claude-code', ['--fallback-model sonnet'], /on a line each/],
    ['claude-code', [' --no-chrome'], /space beside its flag/],
    ['claude-code', ['--fallback-model'], /needs a value/],
    ['claude-code', ['--fallback-model='], /needs a value/],
    ['claude-code', ['--fallback-model', '--dangerously-skip-permissions'], /^Line 1 .* needs a value/],
    ['claude-code', ['--no-chrome=false'], /takes none/],
    ['claude-code', ['--autocompact=auto', '--autocompact', 'auto'], /^Line 2 .* only once/],
    ['claude-code', ['--debug-file', 'a\0b'], /^Line 2 .* control character/],
    ['claude-code', ['--max-budget-usd', '0'], /above zero/],
    ['claude-code', ['--disallowed-tools', 'Bash(ls) mcp__band'], /^Line 2 .* room tools/],
    ['claude-code', ['--disallowed-tools', 'Read,mcp__band__send_message'], /room tools/],
    ['claude-code', ['--disallowed-tools', 'mcp__*'], /room tools/],
    ['claude-code', ['--disallowed-tools', 'Skill(band:band-room)'], /room tools/],
    ['claude-code', ['--betas', 'x'.repeat(8000)], /at most 100 lines/],
    ['codex', ['-c', 'sandbox_mode=danger-full-access'], /the key is one of/],
    ['codex', ['-c', 'model_providers.other.name=x'], /the key is one of/],
    ['codex', ['-c', 'model_verbosity'], /the key is one of/],
    ['codex', ['-c', 'model_verbosity="low"\napproval_policy="never"'], /line break/],
    ['codex', ['-capproval_policy=never'], /does not allow/],
    ['codex', ['--enable', 'plugins'], /takes one of/],
    ['codex', ['--disable', 'shell_tool'], /takes one of/],
    ['codex', ['--listen', 'off'], /does not allow/],
    ['copilot', ['--yolo'], /does not allow/],
    ['copilot', ['--disable-mcp-server', 'BAND'], /room tools/],
    ['copilot', ['--deny-tool=band(send_message)'], /room tools/],
    ['copilot', ['--excluded-tools', 'band-send_message'], /room tools/],
    ['copilot', ['--secret-env-vars', 'KEY,BAND_SESSION'], /other than BAND_SESSION/],
    ['omp', ['--smol=--auto-approve'], /needs a value/],
    ['omp', ['@prompt.md'], /neither a flag nor/],
  ];
  for (const [harness, words, fault] of refused) {
    it(`refuses ${JSON.stringify(words).slice(0, 70)} for ${harness}`, () =>
      assert.match(refusalOf(harness, words) ?? 'accepted', fault));
  }

  it('passes no flag but the listed ones, and never repeats a word that it refuses', () => {
    const lists = fc.constantFrom(...harnessesWithArguments).chain((harness) => {
      const flag = fc.constantFrom(...allowedFlags(harness).map((each) => each.flag));
      const marked = fc.string({ unit: 'grapheme', maxLength: 4 }).map((text) => `${text}§`);
      const word = fc.oneof(
        { arbitrary: flag, weight: 3 },
        marked,
        marked.map((text) => `--${text}`),
        fc.tuple(flag, fc.constantFrom('=', ' ', '=-', '\n'), marked).map((parts) => parts.join('')),
      );
      return fc.tuple(fc.constant(harness), fc.array(word, { minLength: 1, maxLength: 4 }));
    });
    const outcomes = new Set<string>();
    fc.assert(
      fc.property(lists, ([harness, words]) => {
        const message = refusalOf(harness, words);
        outcomes.add(message ? 'refused' : 'accepted');
        if (message) return assert.doesNotMatch(message, /§/);
        const takes = new Map(allowedFlags(harness).map((each) => [each.flag, each.takes]));
        for (const [index, word] of words.entries()) {
          const isValue = Boolean(takes.get(words[index - 1] ?? ''));
          assert.ok(isValue ? !word.startsWith('-') : takes.has(word.split('=')[0]!));
        }
      }),
      seeded,
    );
    assert.equal(outcomes.size, 2);
  });

  it('has every flag, key and feature in the manual', () => {
    const manual = readFileSync(new URL('../../docs/extra-arguments.md', import.meta.url), 'utf8');
    const flags = harnessesWithArguments.flatMap(allowedFlags).map(({ flag }) => flag);
    const names = [...flags, ...codexKeys, ...codexFeatures, ...codexFeaturesToDisable];
    assert.deepEqual(
      names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(manual)),
      [],
    );
  });
});

describe('scrubbing additional CLI arguments', () => {
  for (const [text, words, expected] of [
    ['Nothing to hide.', [], 'Nothing to hide.'],
    [
      "option '--context <tier>' got 'vast'",
      ['--context=vast'],
      "option '[argument] <tier>' got '[argument]'",
    ],
    [
      'unknown variant `loud` in `model_verbosity`',
      ['-c', 'model_verbosity="loud"'],
      'unknown variant `[argument]` in `[argument]`',
    ],
    ['no model "two"', ['one,two'], 'no model "[argument]"'],
    ['bad: --log-level error', ['--log-level', 'error'], 'bad: [argument]'],
    [
      'error opening a file (line 1)',
      ['--log-level', 'error', '--max-ai-credits', '1'],
      'error opening a file (line 1)',
    ],
    ['{"path":"C:\\\\logs\\\\a.txt"}', ['C:\\logs\\a.txt'], '{"path":"[argument]"}'],
    ['status 500 after 5 tries, slowly', ['5', 'low'], 'status 500 after 5 tries, slowly'],
    ['re-check', ['-c'], 're-check'],
  ] as [string, string[], string][]) {
    it(`turns ${text} into ${expected}`, () => assert.equal(scrubArguments(text, words), expected));
  }

  it('leaves no value, wherever the chunks of a stream end', async () => {
    const values = fc.string({ unit: 'grapheme-ascii', minLength: 1 }).map((text) => `§${text}§`);
    await fc.assert(
      fc.asyncProperty(values, fc.nat(), async (value, cut) => {
        const bytes = Buffer.from(`first\nbad value ${value}\nagain: ${JSON.stringify(value)}`);
        const stream = new PassThrough();
        let seen = '';
        followScrubbed(stream, [`--flag=${value}`], (text) => (seen += text));
        stream.write(bytes.subarray(0, cut % bytes.length));
        stream.end(bytes.subarray(cut % bytes.length));
        await once(stream, 'end');
        assert.doesNotMatch(seen, /§/);
        assert.equal(seen.split('\n').length, 3);
      }),
      seeded,
    );
  });
});
