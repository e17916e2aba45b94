/** The price table: which price a model gets, and reading and changing the person's file. */
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PriceFile } from '../../server/team/cost/price-file.ts';
import { PriceTable } from '../../server/team/cost/price-table.ts';

const rates = { input: 2, cachedInput: 0.5, output: 8 };

describe("a model's price", () => {
  const own = ['Mine', 'azure/gpt-5.5', 'one/twin', 'two/twin', 'pinned-2026-01-31'];
  const table = new PriceTable(own.map((model) => ({ model, ...rates, source: 'file' })));
  for (const [model, expected] of [
    ['GPT-5', 'gpt-5'],
    ['openrouter/openai/gpt-5', 'gpt-5'],
    ['gpt-5-2025-08-07', 'gpt-5'],
    ['anthropic/claude-sonnet-4-5-20250929', 'claude-sonnet-4-5'],
    ['claude-sonnet-4-5@20250929', 'claude-sonnet-4-5'],
    ['claude-sonnet-4.5', 'claude-sonnet-4-5'],
    ['gpt-4o-2024-05-13', 'gpt-4o-2024-05-13'],
    ['gpt-5-mini', 'gpt-5-mini'],
    ['gpt-5-turbo', undefined],
    ['gpt-5.9', undefined],
    ['claude-sonnet-4-9', undefined],
    ['not-gpt-5', undefined],
    ['constructor', undefined],
    ['local/MINE-20260131', 'Mine'],
    ['gpt-5.5', 'azure/gpt-5.5'],
    ['openai/gpt-5.5', 'gpt-5.5'],
    ['twin', undefined],
    ['two/twin', 'two/twin'],
    ['pinned', undefined],
  ] as const) {
    it(`for ${model} is ${expected ?? 'unknown'}`, () => assert.equal(table.find(model)?.model, expected));
  }
});

describe('the price file', () => {
  let folder: string;
  let file: PriceFile;
  const text = () => readFileSync(file.path, 'utf8');
  const clean =
    '{\n"version": 1,\n"models": {\n"mine": { "input": 2, "cachedInput": 0.5, "output": 8 }\n}\n}\n';
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'band-prices-'));
    file = new PriceFile(join(folder, 'prices.json'));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  for (const [name, content] of Object.entries({
    'a BOM and CRLF': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    'UTF-16': Buffer.from(`\ufeff${clean}`, 'utf16le'),
    'comments and trailing commas': `// Mine.\n${clean.replace('8 }', '8, /* out */ },')}`,
    'other letter case': clean.toUpperCase().replace('CACHEDINPUT', 'cached_input'),
    'quoted dollars and no version': clean.replace('2,', '"$2.00",').replace('"version": 1,', ''),
  })) {
    it(`reads ${name}`, async () => {
      writeFileSync(file.path, content);
      const { input, cachedInput, output } = (await file.table()).find('mine')!;
      assert.deepEqual({ input, cachedInput, output }, rates);
    });
  }

  for (const [content, problem] of [
    [clean.replace('0.5,', '0.5'), /line 4: This is not valid JSON \(comma expected\)/],
    [clean.replace('2,', '-2,'), /line 4: "input" must be dollars/],
    [clean.replace('2,', '"1,250",'), /line 4: "input" must be dollars/],
    [clean.replace('2,', '1e999,'), /line 4: "input" must be dollars/],
    [clean.replace(', "output": 8', ''), /line 4: "mine" needs "output"/],
    [clean.replace('cachedInput', 'cache'), /line 4: "cache" is not a key here/],
    [clean.replace('8 }', '8 },\n"MINE": {}'), /line 5: "MINE" is already on line 4/],
    [clean.replace('1,', '2, "tiers": [],'), /line 2: A newer Band wrote this file/],
    ['[]', /line 1: Write the file as/],
  ] as const) {
    it(`says ${problem.source}, keeps the built-in prices and loses nothing`, async () => {
      writeFileSync(file.path, content);
      const table = await file.table();
      assert.match(table.problem ?? '', problem);
      assert.deepEqual([table.find('mine'), table.find('gpt-5')?.input], [undefined, 1.25]);
      await assert.rejects(file.set('gpt-5', { input: 1 }), problem);
      await file.ensure();
      assert.equal(text(), content);
    });
  }

  it('changes one price and keeps comments, the BOM and line ends', async () => {
    const before =
      '\ufeff{\r\n  "version": 1,\r\n  "models": {\r\n    // Ours.\r\n    "Mine": { "input": 2, /* agreed */ "cachedInput": 0.5, "output": 8 } // Until May.\r\n  }\r\n}';
    writeFileSync(file.path, before);
    await file.set('mine', { output: 9 });
    await file.set('other', { input: 1, output: 3 });
    assert.equal((await file.table()).find('other')?.cachedInput, 1);
    await file.unset('OTHER');
    assert.equal(text(), before.replace('8', '9'));
  });

  it('starts from the template, and takes changes that race', async () => {
    await assert.rejects(file.set('new', { input: 1 }), /Give both/);
    await assert.rejects(file.unset('gpt-5'), /You have set no price/);
    assert.equal(existsSync(file.path), false);
    await Promise.all([file.set('a"b', rates), file.set('gpt-5', { input: 0, output: 0 }), file.ensure()]);
    assert.match(text(), /^\/\/ Your prices[^]*"version": 1/);
    assert.deepEqual(
      (await file.table()).list().filter(({ model }) => model === 'a"b' || model === 'gpt-5'),
      [
        { model: 'a"b', ...rates, source: 'file' },
        { model: 'gpt-5', input: 0, cachedInput: 0, output: 0, source: 'file' },
      ],
    );
  });

  it('mends a bad price, and leaves strict JSON strict', async () => {
    writeFileSync(file.path, '{"models":{"a":{"input":"free"},"b":7}}');
    await file.set('a', rates);
    await file.unset('b');
    assert.deepEqual(JSON.parse(text()), { version: 1, models: { a: rates } });
  });
});
