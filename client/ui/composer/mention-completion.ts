/** Offers the names that can follow an `@`. */
import {
  autocompletion,
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
} from '@codemirror/autocomplete';
import type { Extension } from '@codemirror/state';
import { tooltips, type EditorView } from '@codemirror/view';
import { wordBeingMentioned } from '../text/mentions.ts';
import { mentionables } from './mention-chips.ts';

const listOptions = {
  aboveCursor: true,
  icons: false,
  // With any delay, a quick Enter after `@eng` would send the message instead of picking the name.
  activateOnTypingDelay: 0,
  interactionDelay: 0,
  // Enter is bound in keys.ts, where an input method can claim it first.
  defaultKeymap: false,
  optionClass: ({ type }: Completion) => type ?? '',
};

/** Keeps the list off the view's edges. */
const MARGIN = 12;
const placement = tooltips({
  tooltipSpace: () => ({ top: 0, bottom: innerHeight, left: MARGIN, right: innerWidth - MARGIN }),
});

/** An editor has one list, so it also shows what `other` offers. */
export function mentionCompletion(other: CompletionSource): Extension {
  return [autocompletion({ ...listOptions, override: [completeMention, other] }), placement];
}

/** What the toolbar's button does: types an `@` where one counts, and opens the list. */
export function startMention(view: EditorView): void {
  const { from } = view.state.selection.main;
  const before = view.state.sliceDoc(Math.max(0, from - 1), from);
  if (before !== '@') view.dispatch(view.state.replaceSelection(before.trim() ? ' @' : '@'));
  view.focus();
  startCompletion(view);
}

function completeMention(context: CompletionContext): CompletionResult | null {
  const before = context.state.sliceDoc(0, context.pos);
  const typed = wordBeingMentioned(before);
  if (typed === undefined) return null;
  const gap = context.state.sliceDoc(context.pos, context.pos + 1) === ' ' ? '' : ' ';
  return {
    from: context.pos - typed.length,
    validFor: /^[\p{L}\p{M}\p{N}_-]*$/u,
    options: context.state
      .facet(mentionables)
      .map(({ name, detail }, index) => ({ label: name, detail, apply: name + gap, boost: -index / 100 })),
  };
}
