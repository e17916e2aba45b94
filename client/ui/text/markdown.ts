/** Draws Markdown as elements built from the parser's tokens. No text is ever handed to the page as HTML. */
import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
// Or `main.py` and `README.md` would become links to Paraguay and Moldova.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

interface MarkdownProps {
  text: string;
  /** The names to emphasise where they follow an `@`. */
  names?: readonly string[];
  /** Without it, `path:line` stays text. */
  onOpenFile?: (path: string, line?: number, column?: number) => void;
}

export function Markdown({ text }: MarkdownProps): VNode {
  return useMemo(() => h('div', { class: 'markdown' }, renderMarkdown(text)), [text]) as VNode;
}

export function renderMarkdown(text: string): ComponentChild[] {
  return build(parser.parse(text, {}).values());
}

/** Takes tokens up to the one that closes the present element. */
function build(tokens: Iterator<Token>): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting !== -1; next = tokens.next()) {
    nodes.push(next.value.nesting === 1 ? element(next.value, build(tokens)) : leaf(next.value));
  }
  return nodes;
}

function element(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.type === 'link_open') return link(attribute(token, 'href'), children);
  if (token.type === 'ordered_list_open')
    return h('ol', { start: Number(token.attrGet('start') ?? 1) }, children);
  const alignment = /^text-align:(\w+)$/.exec(attribute(token, 'style'))?.[1];
  return h(token.tag, { class: alignment && `align-${alignment}` }, children);
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return build((token.children ?? []).values());
    case 'code_inline':
      return h('code', null, token.content);
    case 'fence':
    case 'code_block':
      return h('pre', { tabIndex: 0 }, h('code', null, token.content));
    case 'softbreak':
    case 'hardbreak':
      return h('br', null);
    case 'hr':
      return h('hr', null);
    case 'image':
      // Loading it would tell its server that the message was read, and whatever the address encodes.
      return link(attribute(token, 'src'), [token.content ? `Image: ${token.content}` : 'Image']);
    default:
      return token.content;
  }
}

/** Only web and mail addresses can be followed. The title shows where the words really lead. */
function link(address: string, children: ComponentChild[]): ComponentChild {
  if (!/^(https?:\/\/|mailto:)/i.test(address)) return h('span', { title: address }, children);
  return h('a', { href: address, title: address, target: '_blank', rel: 'noreferrer' }, children);
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? '');
}
