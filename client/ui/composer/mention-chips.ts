/** Draws each mention of someone real as a chip. The draft underneath stays plain text. */
import { Facet, type Extension } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import { mentionsInMarkdown } from '../text/mentions.ts';

export interface Mentionable {
  name: string;
  detail: string;
}

/** Who can be mentioned in this editor. */
export const mentionables = Facet.define<Mentionable[], Mentionable[]>({ combine: (lists) => lists.flat() });

const chip = Decoration.mark({ class: 'mention' });

export const mentionChips: Extension = EditorView.decorations.compute(['doc', mentionables], (state) => {
  const names = state.facet(mentionables).map(({ name }) => name);
  const mentions = mentionsInMarkdown(state.doc.toString(), names);
  return Decoration.set(mentions.map(({ from, to }) => chip.range(from, to)));
});
