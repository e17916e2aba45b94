/** Checks drafts for the open composers, while the setting allows it. */
import { EventEmitter } from 'node:events';
import type { Misspelling } from '../protocol/index.ts';
import type { SettingsFile } from '../settings/settings.ts';
import { dictionaryForm, inScriptOf, LONGEST_WORD, proseWords } from './prose.ts';
import type { Supervisor } from './supervisor.ts';

const MOST_SUGGESTIONS = 8;

export class Spelling {
  readonly events = new EventEmitter<{ toggled: [enabled: boolean] }>().setMaxListeners(0);
  private composers = 0;
  /** Undefined until the first composer opens. */
  private enabled: Promise<boolean> | undefined;

  constructor(
    private readonly settings: SettingsFile,
    private readonly supervisor: Supervisor,
  ) {}

  /** Counts a composer as open. Call the result, once, when it closes. */
  open(): () => void {
    if (!this.enabled) this.followSetting();
    this.composers++;
    return () => {
      if (--this.composers === 0) this.supervisor.stop();
    };
  }

  async check(text: string, names: string[]): Promise<Misspelling[]> {
    if (!(await this.enabled) || this.composers === 0) return [];
    const words = proseWords(text, names);
    const forms = [...new Set(words.map(({ word }) => dictionaryForm(word)))];
    const wrong = new Set(
      await this.supervisor.ask((language) => ({ check: forms.filter(inScriptOf(language)) })),
    );
    return words.filter(({ word }) => wrong.has(dictionaryForm(word)));
  }

  async suggest(word: string): Promise<string[]> {
    if (!(await this.enabled) || this.composers === 0) return [];
    // Anything else could keep the checker busy past its time limit.
    const isWord = word.length <= LONGEST_WORD && /^\p{L}[\p{L}\p{M}'’-]*$/u.test(word);
    const found = await this.supervisor.ask((language) =>
      isWord && inScriptOf(language)(word) ? { suggest: dictionaryForm(word) } : { check: [] },
    );
    const written = found.map((one) => (word.includes('’') ? one.replaceAll("'", '’') : one));
    return [...new Set(written)].filter((one) => one !== word).slice(0, MOST_SUGGESTIONS);
  }

  private followSetting(): void {
    this.enabled = this.readSetting(true);
    this.settings.watch();
    this.settings.events.on('changed', () => {
      // In turn, so that a slow reading never undoes a later one.
      this.enabled = this.enabled?.then(async (before) => {
        const enabled = await this.readSetting(before);
        if (enabled === before) return enabled;
        this.supervisor.reset();
        this.events.emit('toggled', enabled);
        return enabled;
      });
    });
  }

  /** A file that is half edited changes nothing. Its fault is reported wherever else it is read. */
  private readSetting(otherwise: boolean): Promise<boolean> {
    return this.settings.read().then(
      ({ spelling }) => spelling.typoDetection,
      () => otherwise,
    );
  }
}
