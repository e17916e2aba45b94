/** Which words of a draft are checked, where they lie, and against which dictionary. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { dictionaryLanguages } from '../../server/spelling/languages.ts';
import { dictionaryForm, inScriptOf, proseWords } from '../../server/spelling/prose.ts';

const wordsOf = (text: string, names?: string[]) => proseWords(text, names).map(({ word }) => word);

describe('the prose of a draft', () => {
  const cases: Record<string, [text: string, words: string]> = {
    punctuation: [
      '(Helo), "wrld"! **bold** _soft_ one,two well-knwon so—on…',
      'Helo wrld bold soft one two well knwon so on',
    ],
    apostrophes: ["don't doesn’t ‘quoted’ cats'", "don't doesn’t quoted cats"],
    accents: ['café cafe\u0301 naïve', 'café cafe\u0301 naïve'],
    emoji: ['👩🏽‍💻helo❤️wrld 🇫🇷 end', 'helo wrld end'],
    'scripts without spaces': ['这是wrld测试。', 'wrld'],
    mentions: ['@Enginer, (@owner/agnt) ask', 'ask'],
    addresses: ['see https://exmple.test/a—bcd www.exmple.test me@exmple.test <http://hst>', 'see'],
    links: ['[the dcs](https://exmple.test/pth) [fle](<a b/c dd>) end', 'the dcs fle end'],
    paths: ['in src/utl ./rn ~/dcs C:\\Usrs\\me mian.ts .gitignre bld/', 'in'],
    identifiers: ['camelCse PascalCse snake_cse __init__ HTTP $hme --flg cll() a::bb my-pkg-nme use', 'use'],
    digits: ['utf8 2nd v1.2 sha-256 ok', 'ok'],
    'inline code': ['aa `wrld x` bb ``x ` wrld`` cc `ovr\nlnes` dd', 'aa bb cc dd'],
    'unclosed inline code': ['aa `wrld x\r\nbb\r\n\r\ncc `x` dd', 'aa bb cc dd'],
    fences: ['aa\r\n```js\r\nwrld\r\n```\r\nbb\n~~~~\n~~~\n```\nwrld\n~~~~\ncc', 'aa bb cc'],
    'nested fences': ['- ```\n  wrld\n  ```\n> ```\n> wrld\n> ```\naa', 'aa'],
    'an unclosed fence': ['aa\n```\nwrld\n\n``` no\nwrld', 'aa'],
    'a fence behind words': ['aa bb: ```js\nwrld\n\nwrld\n```\ncc\n```\nwrld()```\ndd', 'aa bb cc dd'],
    'typed dashes and dots': ['wait...teh thing--realy --flg', 'wait teh thing realy'],
    'a fence on one line': ['```wrld``` aa\nbb', 'aa bb'],
    commands: ['/reviw ths\n  -> wrld\r=> wrld\naa -> bb', 'aa bb'],
  };
  for (const [name, [text, words]] of Object.entries(cases))
    it(`is found among ${name}`, () => assert.deepEqual(wordsOf(text), words.split(' ')));

  it('leaves out the whole of a name with spaces', () => {
    assert.deepEqual(wordsOf('@code revewer (x) look', ['Code', 'Code Revewer (x)']), ['look']);
  });

  it('is nothing past either limit, and everything at it', () => {
    const lines = (count: number) => Array(count).fill('aa').join('\r\n');
    assert.deepEqual(
      [512, 513].map((count) => wordsOf(lines(count)).length),
      [512, 0],
    );
    assert.deepEqual(
      [20_000, 20_001].map((length) => wordsOf('aa'.padEnd(length))),
      [['aa'], []],
    );
  });

  const noise = [
    '`',
    '```',
    '~~~',
    '\n',
    '\r\n',
    '\r',
    ' ',
    '>',
    '](',
    '](<',
    '@',
    "'",
    '’',
    '_',
    '-',
    '/',
    '(',
    '.',
  ];
  const parts = fc.constantFrom(
    ...noise,
    'wrld',
    'e\u0301',
    '\u0301',
    '👩🏽‍💻',
    '𐐨',
    '\ud83d',
    '\0',
    '字',
    '1',
    'A',
  );

  it('keeps exact, ordered offsets in any text', () => {
    const property = fc.property(fc.array(parts, { maxLength: 40, size: 'max' }), (pieces) => {
      const text = `first ${pieces.join('')}`;
      const words = proseWords(text);
      assert.equal(words[0]?.word, 'first');
      let end = 0;
      for (const { start, length, word } of words) {
        assert.equal(text.slice(start, start + length), word);
        assert.ok(start >= end);
        end = start + length;
      }
    });
    fc.assert(property, { seed: 6, numRuns: 2000 });
  });

  it('takes work in proportion to the length of hostile text', () => {
    // Processor time, which a busy machine does not stretch. Both sides read as many characters.
    const workFor = (text: string, times: number) => {
      const before = process.cpuUsage();
      for (let round = 0; round < times; round++) proseWords(text, ['Architect']);
      return process.cpuUsage(before).user;
    };
    const property = fc.property(fc.array(parts, { minLength: 1, maxLength: 3 }), (pieces) => {
      const unit = pieces.join('').replace(/[\r\n]/g, '\t');
      const [short, long] = [500, 19_998].map((length) => `a${''.padEnd(length, unit)}=`);
      const allowed = 8 * workFor(short!, 40) + 30_000;
      assert.ok(workFor(long!, 1) < allowed || workFor(long!, 1) < allowed);
    });
    fc.assert(property, { seed: 6, numRuns: 100, examples: noise.map((part) => [[part]]) });
  });
});

describe('the dictionary', () => {
  it("is the system's, else English", () => {
    const english = ['en_US', 'en', 'en_GB'];
    assert.deepEqual(dictionaryLanguages({ LANG: 'C.UTF-8' }), english);
    assert.deepEqual(dictionaryLanguages({ LANGUAGE: 'fr:nl', LC_ALL: 'de_AT.UTF-8@euro', LANG: 'es_ES' }), [
      'fr',
      'nl',
      'de_AT',
      'de',
      ...english,
    ]);
  });

  it('is asked only about its own script, in its own form', () => {
    const words = ['café', 'привет', 'שלום', '한국'];
    const covered = ['en_US', 'ru', 'ko_KR', 'AmericanEnglish'].map((name) => words.filter(inScriptOf(name)));
    assert.deepEqual(covered, [['café'], ['привет'], ['한국'], ['café']]);
    assert.equal(dictionaryForm('cafe\u0301’s'), "café's");
  });
});
