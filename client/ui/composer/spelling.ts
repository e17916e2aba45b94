/** Has the draft checked in the pauses of typing, and marks it only if it is still the text that was checked. */
import type { Extension } from '@codemirror/state';
import { EditorView, keymap, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import { mentionables } from './mention-chips.ts';
import { listReplacements, spellingActions } from './spelling-actions.ts';
import type { SpellingChecker } from './spelling-checker.ts';
import { describeMarks, setMarks, spellingMarks } from './spelling-marks.ts';

const PAUSE_MS = 250;

export function spelling(checker: SpellingChecker, onStatus: (status: string) => void): Extension {
  const checking = ViewPlugin.define((view) => new Checking(view, checker), {
    eventObservers: {
      compositionend() {
        this.schedule();
      },
    },
  });
  return [
    spellingMarks,
    spellingActions,
    checking,
    keymap.of([
      {
        key: 'Mod-.',
        run: (view) => view.plugin(checking)?.listOnceChecked() ?? false,
        stopPropagation: true,
      },
    ]),
    EditorView.updateListener.of(({ state }) => onStatus(describeMarks(state))),
  ];
}

class Checking {
  private timer: number | undefined;
  /** Counts the reasons to check, so that an answer can tell that it is out of date. */
  private version = 0;
  private checkedVersion = 0;
  private readonly lifetime = new AbortController();

  constructor(
    private readonly view: EditorView,
    private readonly checker: SpellingChecker,
  ) {
    const { signal } = this.lifetime;
    signal.addEventListener(
      'abort',
      checker.onChange(() => this.schedule(0)),
    );
    // A tab shares its window's connection, so the server cannot see it go.
    window.addEventListener('pagehide', () => checker.close(), { signal });
    if (view.state.doc.length === 0) checker.ignored.clear();
  }

  update({ docChanged, state, startState }: ViewUpdate): void {
    if (docChanged && state.doc.length === 0) this.checker.ignored.clear();
    if (docChanged || state.facet(mentionables) !== startState.facet(mentionables)) this.schedule();
  }

  destroy(): void {
    this.version++;
    clearTimeout(this.timer);
    this.lifetime.abort();
    this.checker.close();
  }

  schedule(delayMs = PAUSE_MS): void {
    this.version++;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.check(), delayMs);
  }

  /** For a word that was typed a moment ago, and so has no mark yet. */
  listOnceChecked(): boolean {
    const { version } = this;
    if (this.checkedVersion === version) return false;
    clearTimeout(this.timer);
    void this.check().then(() => this.version === version && listReplacements(this.view));
    return true;
  }

  private async check(): Promise<void> {
    const { view, checker, version } = this;
    // Redrawing a line would break off an input method's composition. Its end brings another check.
    if (view.compositionStarted) return;
    const names = view.state.facet(mentionables).map(({ name }) => name);
    const misspellings = await checker.check(view.state.doc.toString(), names);
    if (version !== this.version || view.compositionStarted) return;
    this.checkedVersion = version;
    const found = misspellings
      .filter(({ word }) => !checker.ignored.has(word.toLowerCase()))
      .map(({ start, length, word }) => ({ from: start, to: start + length, word }));
    view.dispatch({ effects: setMarks.of(found) });
  }
}
