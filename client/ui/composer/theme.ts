/** The editor's looks. The page's style sheet does not reach into its shadow root, but the theme's variables do. */
import { EditorView } from '@codemirror/view';

const color = (name: string, fallback: string): string => `var(--vscode-${name}, var(--vscode-${fallback}))`;

export const theme = EditorView.theme({
  '&': { maxHeight: '30vh' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    overflowX: 'hidden',
    overflowY: 'auto',
    font: 'inherit',
    scrollbarWidth: 'thin',
  },
  '.cm-content': {
    minWidth: '0',
    minHeight: 'calc(2lh + 8px)',
    padding: '6px 0 2px',
    caretColor: 'currentColor',
  },
  '.cm-line': { padding: '0 8px' },
  // On one line, since the caret is as tall as the placeholder.
  '.cm-placeholder': {
    maxWidth: '100%',
    overflow: 'hidden',
    color: 'var(--vscode-input-placeholderForeground)',
    textOverflow: 'ellipsis',
    whiteSpace: 'nowrap',
  },
  '.mention': {
    padding: '0 2px',
    borderRadius: '4px',
    outline: '1px solid var(--vscode-contrastBorder, transparent)',
    background: 'var(--mention-background)',
    color: 'var(--mention-foreground)',
  },
  // A text decoration, since forced colours remove background images.
  '.misspelling': {
    textDecoration: 'underline wavy var(--vscode-errorForeground, currentColor)',
    textDecorationThickness: '1px',
    textDecorationSkipInk: 'none',
    textUnderlineOffset: '2px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete': {
    overflow: 'hidden',
    border: '1px solid var(--vscode-editorSuggestWidget-border, var(--line))',
    borderRadius: '4px',
    background: color('editorSuggestWidget-background', 'input-background'),
    color: color('editorSuggestWidget-foreground', 'foreground'),
    boxShadow: '0 2px 8px var(--vscode-widget-shadow, transparent)',
    '& > ul': {
      minWidth: '220px',
      maxWidth: 'min(420px, 90vw)',
      maxHeight: 'min(220px, 40vh)',
      font: 'inherit',
      scrollbarWidth: 'thin',
    },
    '& > ul > li': { padding: '0 8px', lineHeight: '22px' },
    '& > ul > li + li.ignore': { borderTop: '1px solid var(--line)' },
    '& > ul > li[aria-selected]': {
      outline: '1px dotted var(--vscode-contrastActiveBorder, transparent)',
      outlineOffset: '-1px',
      background: color('editorSuggestWidget-selectedBackground', 'list-activeSelectionBackground'),
      color: color('editorSuggestWidget-selectedForeground', 'list-activeSelectionForeground'),
    },
  },
  '@media (pointer: coarse)': {
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { lineHeight: '44px' },
  },
  '.cm-completionMatchedText': { fontWeight: '600', textDecoration: 'none' },
  '.cm-completionDetail': { marginLeft: '8px', fontSize: '12px', fontStyle: 'normal', opacity: '0.85' },
});
