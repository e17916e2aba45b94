/** Text from people and models, as the sidebar draws it. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { isValidElement, type ComponentChildren } from 'preact';
import { revealHidden, shortPath } from '../../client/ui/text/exact.ts';
import { renderMarkdown } from '../../client/ui/text/markdown.ts';

interface Drawn {
  tag: string;
  props: Record<string, unknown>;
}

/** The elements that the Markdown becomes, and all of its text. */
function draw(markdown: string): { elements: Drawn[]; text: string } {
  const drawn = { elements: [] as Drawn[], text: '' };
  const visit = (node: ComponentChildren) => {
    if (Array.isArray(node)) node.forEach(visit);
    else if (typeof node === 'string') drawn.text += node;
    else if (isValidElement(node)) {
      const { children, ...props } = node.props;
      drawn.elements.push({ tag: node.type as string, props });
      visit(children);
    }
  };
  visit(renderMarkdown(markdown));
  return drawn;
}

const tagsOf = (markdown: string) => draw(markdown).elements.map(({ tag }) => tag);
const linksOf = (markdown: string) => draw(markdown).elements.flatMap(({ props }) => props.href ?? []);

describe('Markdown in the sidebar', () => {
  it('draws emphasis, code, lists and tables', () => {
    assert.deepEqual(tagsOf('**a** `b`\nc'), ['p', 'strong', 'code', 'br']);
    assert.deepEqual(tagsOf('- a\n  1. b'), ['ul', 'li', 'ol', 'li']);
    assert.deepEqual(tagsOf('|a|\n|-|\n|b|'), ['table', 'thead', 'tr', 'th', 'tbody', 'tr', 'td']);
    assert.equal(draw('3. a').elements[0]?.props.start, 3);
  });

  it('draws a code block that is still streaming', () => {
    assert.deepEqual(tagsOf('```js\nconst a ='), ['pre', 'code']);
    assert.equal(draw('```js\nconst a =').text, 'const a =');
  });

  it('keeps HTML as text', () => {
    const html = '<img src=x onerror=alert(1)><script>alert(1)</script>';
    assert.deepEqual(tagsOf(html), ['p']);
    assert.equal(draw(html).text, html);
  });

  it('links web addresses, and neither commands, scripts nor file names', () => {
    assert.deepEqual(linksOf('[a](https://example.invalid/a) http://example.invalid/b'), [
      'https://example.invalid/a',
      'http://example.invalid/b',
    ]);
    assert.deepEqual(linksOf('[a](command:band.open) <vscode://a> [b](JavaScript:alert(1)) main.py'), []);
  });

  it('offers an image as a link, and loads nothing', () => {
    assert.deepEqual(tagsOf('![chart](https://example.invalid/a.png)'), ['p', 'a']);
  });

  it('makes only harmless elements and attributes, whatever the input', () => {
    const pieces = fc.constantFrom(
      ' ',
      '\n',
      ...'[ ![ ]( ) < > " ` ``` * | - # &#x6a; \\ a <img/src=x>'.split(' '),
      ...'command: javascript: data:image/png; //a.invalid https://a.invalid'.split(' '),
    );
    const tags = /^(p|a|span|em|strong|s|code|pre|br|hr|h[1-6]|[uo]l|li|blockquote|t(able|head|body|[rhd]))$/;
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 30, size: 'max' }), (parts) => {
        for (const { tag, props } of draw(parts.join('')).elements) {
          assert.match(tag, tags);
          for (const name of Object.keys(props))
            assert.match(name, /^(class|href|title|target|rel|start|tabIndex)$/);
          if (typeof props.href === 'string') assert.match(props.href, /^(https?:\/\/|mailto:)/);
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('text on an approval card', () => {
  it('spells out characters that could disguise a command', () => {
    assert.equal(revealHidden('ls\u202e a\r\u200b\n\té'), 'ls⟨U+202E⟩ a⟨U+000D⟩⟨U+200B⟩\n\té');
  });

  it('shortens only paths that are inside the folder', () => {
    assert.equal(shortPath('/project/src/a.ts', '/project'), 'src/a.ts');
    assert.equal(shortPath('C:\\project\\a.ts', 'C:\\project'), 'a.ts');
    for (const outside of ['/project-two/a.ts', '/project/../a.ts', '/etc/hosts']) {
      assert.equal(shortPath(outside, '/project'), outside);
    }
  });
});
