/** Finds the words of a draft that are prose, in time linear in its length. */
import { spellingLimits, type Misspelling } from '../protocol/index.ts';
import { blankMarkup, spaces } from './markup.ts';

export const LONGEST_WORD = 64;

/** Long dashes, emoji, and scripts that are written without spaces part two words as a space does. */
const BREAK =
  /[–—…\u200b\u3001-\u3020\uff01-\uff20\p{Extended_Pictographic}\p{Regional_Indicator}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]|\p{Emoji_Modifier}|\p{Variation_Selector}|\u200d|\u30fc/gu;
/** An ellipsis or a dash as people type them between two words. */
const TYPED_BREAK = /(?<=\p{L})(?:\.{3}|-{2,3})(?=\p{L})/gu;
const ADDRESS_OR_PATH = /[/\\]/;
/** What may stand around a word in a sentence. Any other sign, as in `--flag`, `$name` or `call()`, means code. */
const OPENERS = `([*~>"'‘“„‚«‹¿¡`;
const CLOSERS = `)]*~"'’”“‘»›.,;:!?`;
const PLAIN_WORDS = /^\p{L}[\p{L}\p{M}'’,;!?-]*$/u;
const WORD = /\p{L}[\p{L}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*/gu;
/** As in camelCase and in an acronym. */
const INNER_CAPITAL = /[\p{L}\p{M}]\p{Lu}/u;

/** In the order of the text. None for a draft over the limits. */
export function proseWords(text: string, names: readonly string[] = []): Misspelling[] {
  if (text.length > spellingLimits.characters) return [];
  if (text.split(/\r\n?|\n/).length > spellingLimits.lines) return [];
  const prose = blankMarkup(text, names)
    .replace(/\S+/g, (token) => (ADDRESS_OR_PATH.test(token) ? spaces(token) : token))
    .replace(BREAK, spaces)
    .replace(TYPED_BREAK, spaces);
  return [...prose.matchAll(/\S+/g)].flatMap(({ 0: piece, index }) => wordsIn(piece, index));
}

/** Dictionaries hold composed accents and straight apostrophes. */
export function dictionaryForm(word: string): string {
  return word.normalize('NFC').replaceAll('’', "'");
}

/** A dictionary would call every word of another script wrong. */
export function inScriptOf(language: string): (word: string) => boolean {
  const foreignLetter = foreignLetterIn(language);
  return (word) => !foreignLetter.test(word);
}

function foreignLetterIn(language: string): RegExp {
  try {
    const { script } = new Intl.Locale(language.split(/[_-]/)[0] ?? '').maximize();
    return new RegExp(`[^\\P{L}\\p{sc=${script === 'Kore' ? 'Hang' : script}}]`, 'u');
  } catch {
    // The name is no language code, as with `AmericanEnglish`.
    return /[^\P{L}\p{sc=Latn}]/u;
  }
}

function wordsIn(piece: string, offset: number): Misspelling[] {
  let [from, to] = [0, piece.length];
  const trim = (): void => {
    while (from < to && OPENERS.includes(piece.charAt(from))) from++;
    while (from < to && CLOSERS.includes(piece.charAt(to - 1))) to--;
  };
  trim();
  // One underscore on each side is emphasis. Any other belongs to an identifier.
  if (piece[from] === '_' && piece[to - 1] === '_') [from, to] = [from + 1, to - 1];
  trim();
  const core = piece.slice(from, to);
  // Two words with a hyphen are a compound, but more are likelier the name of a package or a branch.
  if (!PLAIN_WORDS.test(core) || core.split('-').length > 2) return [];
  return [...core.matchAll(WORD)]
    .filter(([word]) => word.length > 1 && word.length <= LONGEST_WORD && !INNER_CAPITAL.test(word))
    .map(({ 0: word, index }) => ({ start: offset + from + index, length: word.length, word }));
}
