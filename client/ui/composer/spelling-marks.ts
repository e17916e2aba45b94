/** The misspellings that the editor knows of, which follow the text until an edit touches them. */
import { StateEffect, StateField, type EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';

export interface Mark {
  from: number;
  to: number;
  word: string;
}

export const setMarks = StateEffect.define<Mark[]>();
/** The word at the caret is as it will stay, though the caret has not left it. */
export const endTyping = StateEffect.define<null>();

export const marks = StateField.define<Mark[]>({
  create: () => [],
  update(current, { effects, changes, docChanged }) {
    for (const effect of effects) if (effect.is(setMarks)) return effect.value;
    if (!docChanged) return current;
    return current
      .filter(({ from, to }) => !changes.touchesRange(from, to))
      .map(({ from, to, word }) => ({ from: changes.mapPos(from), to: changes.mapPos(to), word }));
  },
});

/** Where the last key left the caret, until it moves. */
const typingAt = StateField.define<number | null>({
  create: () => null,
  update(current, change) {
    const { head } = change.newSelection.main;
    if (change.isUserEvent('input.type') || change.isUserEvent('delete')) return head;
    const hasEnded = change.docChanged || change.effects.some((effect) => effect.is(endTyping));
    return hasEnded || head !== current ? null : current;
  },
});

const underline = Decoration.mark({ class: 'misspelling', attributes: { 'aria-invalid': 'spelling' } });

export const spellingMarks: Extension = [
  marks,
  typingAt,
  EditorView.focusChangeEffect.of((_, isFocusing) => (isFocusing ? null : endTyping.of(null))),
  EditorView.decorations.compute([marks, typingAt], (state) =>
    Decoration.set(shownMarks(state).map(({ from, to }) => underline.range(from, to))),
  ),
];

/** The one that holds the caret, or the selection. */
export function markAtCaret(state: EditorState): Mark | undefined {
  const { main } = state.selection;
  return state.field(marks).find(({ from, to }) => from <= main.from && main.to <= to);
}

/** What the status region says. Empty with nothing underlined. */
export function describeMarks(state: EditorState): string {
  const shown = shownMarks(state);
  if (shown.length === 0) return '';
  const current = markAtCaret(state);
  if (current && shown.includes(current))
    return `Misspelling ${shown.indexOf(current) + 1} of ${shown.length}: ${current.word}`;
  return shown.length === 1 ? '1 misspelling' : `${shown.length} misspellings`;
}

/** All but the word that is still being typed, which may so far end in its apostrophe. */
function shownMarks(state: EditorState): Mark[] {
  const caret = state.field(typingAt);
  if (caret === null) return state.field(marks);
  const end = /['’]/.test(state.sliceDoc(Math.max(0, caret - 1), caret)) ? caret - 1 : caret;
  return state.field(marks).filter(({ from, to }) => caret <= from || to < end);
}
