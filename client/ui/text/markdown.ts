/** Draws Markdown. While text streams in, only its last blocks are parsed and drawn again. */
import MarkdownIt, { type Env, type Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { toElements, type Surroundings } from './elements.ts';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
// Or `main.py` and `README.md` would become links to Paraguay and Moldova.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const isHarmless = parser.validateLink.bind(parser);
// A `file:` link is drawn as text, which reads better than the brackets of one that the parser refuses.
parser.validateLink = (address) => /^file:/i.test(address) || isHarmless(address);

export function Markdown({ text, names, onOpenFile }: Surroundings & { text: string }): VNode {
  const open = useRef(onOpenFile);
  open.current = onOpenFile;
  const render = useMemo(
    () => createRenderer({ names, onOpenFile: onOpenFile && ((...place) => open.current?.(...place)) }),
    [names?.join('\n'), !onOpenFile],
  );
  return useMemo(() => h('div', { class: 'markdown' }, render(text)), [render, text]) as VNode;
}

/** More text can change the last block, and join it to the one before, as when `2` becomes the item `2.`. */
const OPEN_BLOCKS = 2;

/** The function keeps the elements of blocks that further text cannot change, and Preact skips those it has seen. */
export function createRenderer(around: Surroundings = {}): (text: string) => ComponentChild[] {
  let previous = '';
  let settled = { length: 0, nodes: [] as ComponentChild[] };
  return (source) => {
    const text = source.replace(/\r\n?/g, '\n');
    if (!text.startsWith(previous)) settled = { length: 0, nodes: [] };
    previous = text;

    const tail = text.slice(settled.length);
    const found: Env = {};
    const tokens = parser.parse(tail, found);
    // A definition such as `[a]: address` changes links anywhere in the text, so then nothing settles.
    if (found.references) {
      const all = settled.length === 0 ? tokens : parser.parse(text, {});
      settled = { length: 0, nodes: [] };
      return toElements(all.values(), around);
    }
    const nodes = [...settled.nodes, ...toElements(tokens.values(), around)];
    const firstOpenLine = tokens.filter(opensBlock).at(-OPEN_BLOCKS)?.map?.[0];
    if (firstOpenLine) {
      const length = tail.split('\n', firstOpenLine).join('\n').length + 1;
      settled = { length: settled.length + length, nodes: nodes.slice(0, -OPEN_BLOCKS) };
    }
    return nodes;
  };
}

function opensBlock({ level, nesting }: Token): boolean {
  return level === 0 && nesting !== -1;
}
