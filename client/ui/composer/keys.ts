/** The composer's keys: Enter picks a name or sends, and the rest edit as in any text field. */
import { acceptCompletion, completionKeymap } from '@codemirror/autocomplete';
import { history, historyKeymap, insertNewline, standardKeymap } from '@codemirror/commands';
import { Prec, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { fieldKeys } from '../keys.ts';
import { awaitsReplacements } from './spelling-actions.ts';

export function composerKeys(send: () => void): Extension {
  const enter = EditorView.domEventHandlers({
    keydown(event, view) {
      fieldKeys(() => acceptCompletion(view) || awaitsReplacements(view) || send())(event);
      return event.defaultPrevented;
    },
  });
  return [
    Prec.highest(enter),
    history(),
    keymap.of([
      { key: 'Shift-Enter', run: insertNewline },
      { key: 'Tab', run: acceptCompletion },
      ...[...completionKeymap, ...standardKeymap].filter(({ key }) => key !== 'Enter'),
      // VS Code answers an undo key that reaches the window with the browser's own undo, which would be a second one.
      ...historyKeymap.map((binding) => ({ ...binding, stopPropagation: true })),
    ]),
  ];
}
