/** What the person can do with a misspelling: go to it, replace it or ignore it. */
import {
  closeCompletion,
  completionStatus,
  startCompletion,
  type Completion,
  type CompletionSource,
} from '@codemirror/autocomplete';
import { isolateHistory } from '@codemirror/commands';
import type { Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import type { SpellingChecker } from './spelling-checker.ts';
import { endTyping, markAtCaret, marks, setMarks, type Mark } from './spelling-marks.ts';

/** So that Ignore is in sight in a low view too. */
const MOST_LISTED = 6;

export const spellingActions: Extension = [
  keymap.of(
    [
      { key: 'Mod-.', run: listReplacements },
      { key: 'Alt-F7', run: (view: EditorView) => move(view, 'next') },
      { key: 'Alt-Shift-F7', run: (view: EditorView) => move(view, 'previous') },
      // VS Code acts on every key that reaches the window.
    ].map((binding) => ({ ...binding, stopPropagation: true })),
  ),
  EditorView.domEventHandlers({
    contextmenu({ target }, view) {
      const underlined = target instanceof Element && target.closest('.misspelling');
      const { main } = view.state.selection;
      // A longer selection keeps the usual menu, with Copy.
      if (!underlined || (!main.empty && !markAtCaret(view.state))) return false;
      view.dispatch({ selection: { anchor: view.posAtDOM(underlined) } });
      view.focus();
      return listReplacements(view);
    },
  }),
];

/** The replacements share the list that completes mentions, and with it its keys. They never open by themselves. */
export function replacements(checker: SpellingChecker): CompletionSource {
  async function optionsFor({ word }: Mark): Promise<Completion[]> {
    const ignore = (view: EditorView): void => {
      checker.ignored.add(word.toLowerCase());
      const others = view.state.field(marks).filter((mark) => !checker.ignored.has(mark.word.toLowerCase()));
      closeCompletion(view);
      view.dispatch({ effects: setMarks.of(others) });
    };
    const suggestions = await checker.suggest(word);
    return [
      ...suggestions.slice(0, MOST_LISTED).map((label) => ({ label, apply: replace })),
      { label: 'Ignore for this draft', type: 'ignore', apply: ignore },
    ];
  }
  return ({ explicit, state }) => {
    const mark = explicit && markAtCaret(state);
    if (!mark) return null;
    return optionsFor(mark).then((options) => ({ from: mark.from, to: mark.to, options, filter: false }));
  };
}

/** An Enter that is meant for the list must not send the message. */
export function awaitsReplacements({ state }: EditorView): boolean {
  return completionStatus(state) === 'pending' && markAtCaret(state) !== undefined;
}

export function listReplacements(view: EditorView): boolean {
  if (!markAtCaret(view.state)) return false;
  view.dispatch({ effects: endTyping.of(null) });
  return startCompletion(view);
}

function replace(view: EditorView, { label }: Completion, from: number, to: number): void {
  view.dispatch({
    changes: { from, to, insert: label },
    selection: { anchor: from + label.length },
    annotations: isolateHistory.of('full'),
    userEvent: 'input.complete',
  });
}

/** Selects the word, and goes round at either end. */
function move(view: EditorView, direction: 'next' | 'previous'): boolean {
  const all = view.state.field(marks);
  const { main } = view.state.selection;
  const mark =
    direction === 'next'
      ? (all.find(({ from }) => from >= main.to) ?? all[0])
      : (all.findLast(({ to }) => to <= main.from) ?? all.at(-1));
  if (mark) {
    const selection = { anchor: mark.from, head: mark.to };
    view.dispatch({ selection, effects: endTyping.of(null), scrollIntoView: true, userEvent: 'select' });
  }
  return mark !== undefined;
}
