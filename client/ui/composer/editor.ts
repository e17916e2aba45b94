/** Puts the composer's CodeMirror editor together, and keeps it in step with the draft. */
import { Annotation, Compartment, Text, type Extension } from '@codemirror/state';
import { isolateHistory } from '@codemirror/commands';
import { EditorView, placeholder } from '@codemirror/view';
import { composerKeys } from './keys.ts';
import { mentionables, mentionChips, type Mentionable } from './mention-chips.ts';
import { mentionCompletion, startMention } from './mention-completion.ts';
import { replacements } from './spelling-actions.ts';
import type { SpellingChecker } from './spelling-checker.ts';
import { spelling } from './spelling.ts';
import { theme } from './theme.ts';

export interface EditorSettings {
  label: string;
  placeholder: string;
  mentionable: Mentionable[];
}

export interface EditorEvents {
  onEdit: (text: string) => void;
  onSend: () => void;
  onSpellingStatus: (status: string) => void;
}

/** Marks a change that came from the draft, and so need not be reported back. */
const fromDraft = Annotation.define<true>();

export class Editor {
  private readonly view: EditorView;
  private readonly settings = new Compartment();

  constructor(
    host: HTMLElement,
    doc: string,
    checker: SpellingChecker,
    { onEdit, onSend, onSpellingStatus }: EditorEvents,
  ) {
    // In a shadow root CodeMirror adopts a style sheet. Elsewhere it adds a <style>, which the content policy forbids.
    const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
    const extensions: Extension = [
      this.settings.of([]),
      composerKeys(onSend),
      mentionChips,
      mentionCompletion(replacements(checker)),
      spelling(checker, onSpellingStatus),
      theme,
      EditorView.lineWrapping,
      EditorView.updateListener.of(({ transactions, state }) => {
        const edited = transactions.some((change) => change.docChanged && !change.annotation(fromDraft));
        if (edited) onEdit(state.doc.toString());
      }),
    ];
    const text = Text.of(doc.split(/\r\n?|\n/));
    this.view = new EditorView({
      root,
      parent: root,
      extensions,
      doc: text,
      selection: { anchor: text.length },
    });
  }

  configure(settings: EditorSettings): void {
    this.view.dispatch({
      effects: this.settings.reconfigure([
        EditorView.contentAttributes.of({ 'aria-label': settings.label, tabindex: '0' }),
        placeholder(settings.placeholder),
        mentionables.of(settings.mentionable),
      ]),
    });
  }

  /** Shows text that was not typed here, as one step to undo, with the caret at its end. */
  show(text: string): void {
    const { state } = this.view;
    const insert = state.toText(text);
    if (insert.eq(state.doc)) return;
    this.view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: [fromDraft.of(true), isolateHistory.of('full')],
      scrollIntoView: true,
    });
  }

  focus(): void {
    this.view.focus();
  }

  startMention(): void {
    startMention(this.view);
  }

  dispose(): void {
    this.view.destroy();
  }
}
