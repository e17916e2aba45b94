/** Turns the Markdown parser's tokens into elements. No text is ever handed to the page as HTML. */
import type { Token } from 'markdown-it';
import { h, type ComponentChild } from 'preact';
import { CopyButton } from './copy-button.ts';
import { revealHidden } from './exact.ts';
import { findFileReferences, linkedFile, type FileReference } from './file-references.ts';
import { highlight } from './highlight.ts';
import { mentionsInProse, type Span } from './mentions.ts';

export interface Surroundings {
  /** The names to emphasise where they follow an `@`. */
  names?: readonly string[];
  /** Without it, `path:line` stays text. */
  onOpenFile?: (path: string, line?: number, column?: number) => void;
}

/** Takes tokens up to the one that closes the present element. */
export function toElements(tokens: Iterator<Token>, around: Surroundings): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting !== -1; next = tokens.next()) {
    nodes.push(next.value.nesting === 1 ? element(next.value, tokens, around) : leaf(next.value, around));
  }
  return nodes;
}

function element(token: Token, rest: Iterator<Token>, around: Surroundings): ComponentChild {
  // A link's words hold no further links.
  if (token.type === 'link_open') return link(attribute(token, 'href'), toElements(rest, {}), around);
  const children = toElements(rest, around);
  if (token.hidden) return children;
  if (token.type === 'ordered_list_open')
    return h('ol', { start: Number(token.attrGet('start') ?? 1) }, children);
  // It may scroll sideways, which the keyboard must be able to do too.
  if (token.type === 'table_open') return h('table', { tabIndex: 0 }, children);
  const alignment = /^text-align:(\w+)$/.exec(attribute(token, 'style'))?.[1];
  return h(token.tag, { class: alignment && `align-${alignment}` }, children);
}

function leaf(token: Token, around: Surroundings): ComponentChild {
  switch (token.type) {
    case 'inline':
      return toElements((token.children ?? []).values(), around);
    case 'code_inline':
      return h('code', null, marked(token.content, { onOpenFile: around.onOpenFile }));
    case 'fence':
    case 'code_block':
      return codeBlock(token);
    case 'softbreak':
    case 'hardbreak':
      return h('br', null);
    case 'hr':
      return h('hr', null);
    case 'image':
      // Loading it would tell its server that the message was read, and whatever the address encodes.
      return link(attribute(token, 'src'), [token.content ? `Image: ${token.content}` : 'Image'], around);
    default:
      return marked(token.content, around);
  }
}

function codeBlock({ content, info, map }: Token): ComponentChild {
  const code = content.replace(/\n$/, '');
  const [first, end] = map ?? [0, 0];
  const hasBothFences = end - first === code.split('\n').length + 2;
  const language = /[\w+#]+/.exec(info)?.[0] ?? '';
  const coloured = highlight(code, language, hasBothFences ? 'finished' : 'growing');
  return h(
    'div',
    { class: 'code-block' },
    h('pre', { tabIndex: 0 }, h('code', null, coloured)),
    h(CopyButton, { text: code }),
  );
}

/** Text with its file references as links and its mentions emphasised. */
function marked(text: string, { names = [], onOpenFile }: Surroundings): ComponentChild {
  const words = ({ from, to }: Span): string => text.slice(from, to);
  const marks: [Span, ComponentChild][] = mentionsInProse(text, names).map((span) => [
    span,
    h('span', { class: 'mention' }, words(span)),
  ]);
  if (onOpenFile) {
    for (const file of findFileReferences(text)) marks.push([file, fileLink(file, words(file), onOpenFile)]);
  }
  if (marks.length === 0) return text;
  const nodes: ComponentChild[] = [];
  let position = 0;
  for (const [{ from, to }, node] of marks.sort(([first], [second]) => first.from - second.from)) {
    if (from < position) continue;
    nodes.push(text.slice(position, from), node);
    position = to;
  }
  return [...nodes, text.slice(position)];
}

/** Only web and mail addresses and the project's files can be followed. The title shows where the words lead. */
function link(address: string, children: ComponentChild[], { onOpenFile }: Surroundings): ComponentChild {
  if (/^(https?:\/\/|mailto:)/i.test(address)) {
    return h('a', { href: address, title: address, target: '_blank', rel: 'noreferrer' }, children);
  }
  if (/^file:/i.test(address)) {
    const path = decoded(address).replace(/^file:(?:\/\/(?=\/))?(?:\/(?=[a-z]:))?/i, '');
    return [children, ' ', h('span', { class: 'local-path' }, `(${revealHidden(path)})`)];
  }
  const file = onOpenFile && linkedFile(decoded(address));
  return file ? fileLink(file, children, onOpenFile) : h('span', { title: address }, children);
}

/** Not a button, which cannot break across lines, and with no address for a browser to follow. */
function fileLink(
  { path, line, column }: FileReference,
  children: ComponentChild,
  onOpenFile: NonNullable<Surroundings['onOpenFile']>,
): ComponentChild {
  const onClick = (): void => onOpenFile(path, line, column);
  const onKeyDown = ({ key }: { key: string }): void => {
    if (key === 'Enter') onClick();
  };
  const title = `Open ${revealHidden(path)}${line ? ` at line ${line}` : ''}`;
  return h('span', { class: 'file-link', role: 'link', tabIndex: 0, title, onClick, onKeyDown }, children);
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? '');
}
