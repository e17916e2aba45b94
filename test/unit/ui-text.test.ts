/** Text from people and models, as the sidebar draws it. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { isValidElement, type ComponentChildren } from 'preact';
import { revealHidden, shortPath } from '../../client/ui/text/exact.ts';
import { findFileReferences } from '../../client/ui/text/file-references.ts';
import { mentionsInMarkdown, wordBeingMentioned } from '../../client/ui/text/mentions.ts';
import { findMentions } from '../../server/team/conversation/mentions.ts';
import { createRenderer } from '../../client/ui/text/markdown.ts';

interface Drawn {
  tag: string;
  props: Record<string, unknown>;
}

/** The elements that the Markdown becomes, and all of its text. */
function draw(markdown: string, render = createRenderer()): { elements: Drawn[]; text: string } {
  const drawn = { elements: [] as Drawn[], text: '' };
  const visit = (node: ComponentChildren) => {
    if (Array.isArray(node)) node.forEach(visit);
    else if (typeof node === 'string') drawn.text += node;
    else if (isValidElement(node) && typeof node.type === 'string') {
      const { children, ...props } = node.props;
      drawn.elements.push({ tag: node.type, props });
      visit(children);
    }
  };
  visit(render(markdown));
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
    assert.deepEqual(tagsOf('```js\nconst a ='), ['div', 'pre', 'code', 'span']);
    assert.equal(draw('```js\nconst a =').text, 'const a =');
  });

  it('colours code without changing a character, and leaves a huge block plain', () => {
    const code = `const a = '<b>&amp;"' // it's`;
    const { elements, text } = draw(`~~~ts\n${code}\n~~~`);
    assert.equal(text, code);
    assert.deepEqual(
      elements.flatMap(({ tag, props }) => (tag === 'span' ? props.class : [])),
      ['hljs-keyword', 'hljs-string', 'hljs-comment'],
    );
    const isColoured = (lines: number, end: string) =>
      tagsOf(`~~~ts\n${`${code}\n`.repeat(lines)}${end}`).includes('span');
    assert.deepEqual(
      [isColoured(100, '~~~'), isColoured(100, ''), isColoured(1000, '~~~')],
      [true, false, false],
    );
  });

  it('draws streamed text as it draws the whole', () => {
    const pieces = fc.constantFrom(
      ' ',
      '\n',
      '\n\n',
      '\r\n',
      '    ',
      '- ',
      '1. ',
      '> ',
      '# ',
      ...'2 . a ``` === |a| |-| * [a] [a]:b'.split(' '),
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 40, size: 'max' }), (parts) => {
        const streaming = createRenderer();
        let text = '';
        for (const part of parts) assert.deepEqual(draw((text += part), streaming), draw(text));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('keeps the elements of earlier blocks while text streams', () => {
    const render = createRenderer();
    assert.equal(render('a\n\nb\n\nc')[0], render('a\n\nb\n\ncd')[0]);
  });

  it('opens files that prose, code and links name', () => {
    const opened: unknown[] = [];
    const render = createRenderer({ onOpenFile: (...place) => opened.push(place) });
    const { elements } = draw('a.ts:1, `src/b.ts:2:3` [c.ts:9](<my dir/c.ts#L4>) [d](command:d.ts)', render);
    for (const { props } of elements) if (typeof props.onClick === 'function') props.onClick();
    assert.deepEqual(opened, [
      ['a.ts', 1, undefined],
      ['src/b.ts', 2, 3],
      ['my dir/c.ts', 4, undefined],
    ]);
  });

  it('shows a local link as text with its path', () => {
    const markdown = '[notes](<file:///home/my%20notes.txt>)';
    assert.equal(draw(markdown).text, 'notes (/home/my notes.txt)');
    assert.deepEqual(linksOf(markdown), []);
  });

  it('emphasises only real names, outside code', () => {
    const render = createRenderer({ names: ['Engineer'] });
    const { elements } = draw('@engineer @nobody `@Engineer` a@Engineer', render);
    assert.equal(elements.filter(({ props }) => props.class === 'mention').length, 1);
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
    const tags =
      /^(p|a|div|span|em|strong|s|code|pre|br|hr|h[1-6]|[uo]l|li|blockquote|t(able|head|body|[rhd]))$/;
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

describe('file references', () => {
  const found = (text: string) => findFileReferences(text).map(({ from, to }) => text.slice(from, to));

  for (const reference of [
    'a.ts:1',
    './src/a.test.ts:12:5',
    '/srv/a.b/c.erb:7',
    'src/a.ts:3-9',
    'C:\\src\\a.cs:4',
    'Makefile:2',
    '.env:1',
    'app/[id]/page.tsx:8',
    'données/é.py:3',
  ]) {
    it(`finds ${reference}`, () => {
      for (const text of [`See ${reference}.`, `(${reference})`, `${reference}: error`]) {
        assert.deepEqual(found(text), [reference]);
      }
    });
  }

  it('finds none in times, ports, versions and addresses', () => {
    const others =
      '12:30 10:15:30 2026-01-02T03:04:05 16:9 localhost:3000 127.0.0.1:80 example.com:8080 db.internal:5432 ' +
      'node:20 library/node:20 v1.2:3 git@host.rs:22 https://a.invalid/b.ts:3 ws://a.sh:80 //a.rs:80 a.ts:0';
    assert.deepEqual(found(others), []);
  });
});

describe('mentions in a draft', () => {
  it('makes chips of the names that the server will read', () => {
    const members = [{ name: 'Eng' }, { name: 'Eng-two' }];
    const names = members.map(({ name }) => name);
    const pieces = fc.constantFrom(' ', '\n', ...'@Eng @eng @ -two ` ``` a . / , \\'.split(' '));
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 20, size: 'max' }), (parts) => {
        const text = parts.join('');
        assert.deepEqual(
          mentionsInMarkdown(text, names).map(({ from, to }) => text.slice(from + 1, to)),
          findMentions(text, members).flatMap(({ member, word }) => (member ? word : [])),
        );
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('completes after an @ in prose only', () => {
    assert.deepEqual(['@', 'Ask @Ré', '`a` @E'].map(wordBeingMentioned), ['', 'Ré', 'E']);
    for (const text of ['a@b', 'npm i `@ty', '```\n@E', '@E '])
      assert.equal(wordBeingMentioned(text), undefined);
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
