/** The system's spell checker. It can block or crash, so only the spelling helper's main thread may load it. */
import { ADDON_FOLDER, AddonUnavailable, firstLine, loadAddon } from './addon.ts';

export interface SpellChecker {
  language: string;
  isCorrect(word: string): boolean;
  suggest(word: string): string[];
}

interface SpellingAddon {
  preferredLanguages(): string[];
  /** Throws if the system has no checker. */
  hasDictionary(language: string): boolean;
  isCorrect(language: string, word: string): boolean;
  suggest(language: string, word: string): string[];
}

/** Takes the first language that has a dictionary. On macOS, those of System Settings come before `languages`. */
export function loadSpellChecker(languages: string[], folder = ADDON_FOLDER): SpellChecker {
  if (process.platform === 'win32') throw new AddonUnavailable('Band has no spell checker for Windows.');
  const addon = loadAddon<SpellingAddon>('spelling', folder);
  const language = chooseLanguage(addon, [...new Set([...addon.preferredLanguages(), ...languages])]);
  return {
    language,
    isCorrect: (word) => addon.isCorrect(language, word),
    suggest: (word) => addon.suggest(language, word),
  };
}

function chooseLanguage(addon: SpellingAddon, wanted: string[]): string {
  let language;
  try {
    language = wanted.find((each) => addon.hasDictionary(each));
  } catch (cause) {
    throw new AddonUnavailable(
      `Enchant does not load (${firstLine(cause)}). Install it and a dictionary, such as the packages libenchant-2-2 and hunspell-en-us.`,
      { cause },
    );
  }
  if (language) return language;
  const fix =
    process.platform === 'darwin'
      ? 'Choose a spelling language in System Settings, under Keyboard.'
      : 'Install one, such as the package hunspell-en-us.';
  throw new AddonUnavailable(`There is no dictionary for ${wanted.join(', ')}. ${fix}`);
}
